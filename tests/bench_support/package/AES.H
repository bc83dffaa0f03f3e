/* A small package in the manner of 1998, written for gatesmith's tests: RC6 behind NIST's API.
 * Its habits are deliberate: DOS file names, a 32-bit long, a variable defined in a header, a block length to be set.
 */
#define DIR_ENCRYPT 0
#define DIR_DECRYPT 1
#define MODE_ECB 1
#define TRUE 1
#define BAD_KEY_MAT -2
#define BAD_CIPHER_STATE -5

typedef unsigned char BYTE;
typedef unsigned long WORD;

int keys_made;

typedef struct {
    BYTE direction;
    int keyLen;
    int blockLen;
    WORD S[44];
} keyInstance;

typedef struct {
    BYTE mode;
} cipherInstance;

int makeKey(keyInstance *key, BYTE direction, int keyLen, char *keyMaterial);
int cipherInit(cipherInstance *cipher, BYTE mode, char *IV);
int blockEncrypt(cipherInstance *cipher, keyInstance *key, BYTE *input, int inputLen, BYTE *outBuffer);
int blockDecrypt(cipherInstance *cipher, keyInstance *key, BYTE *input, int inputLen, BYTE *outBuffer);
