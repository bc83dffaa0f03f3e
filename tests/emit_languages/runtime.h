// As much of CUDA's runtime as the self-test uses, on the CPU.
#include <stdlib.h>
#include <string.h>

#define __device__
#define __global__
#define __forceinline__ inline

enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };

inline cudaError_t cudaMalloc(unsigned **pointer, size_t size) { return *pointer = (unsigned *)malloc(size), cudaSuccess; }
inline cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind) { return memcpy(to, from, size), cudaSuccess; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline const char *cudaGetErrorString(cudaError_t) { return "no error"; }
