// Crypto++, through the interface that its own modes use for many blocks.
#include <cryptopp/cpu.h>
#include <cryptopp/mars.h>
#include <cryptopp/rc6.h>
#include <cryptopp/rijndael.h>
#include <cryptopp/serpent.h>
#include <cryptopp/twofish.h>

#include <cstdio>

#include "contestant.h"

using CryptoPP::BlockCipher;

static BlockCipher *ways[2];

template <class Cipher> static int prepare(const contestant *)
{
    ways[ENCRYPTION] = new typename Cipher::Encryption;
    ways[DECRYPTION] = new typename Cipher::Decryption;
    return 0;
}

static int prepare_rijndael(const contestant *self)
{
    const bool hardware = self->traits & HARDWARE;
    // The first question makes the library look at the processor. After it, the answer can be changed.
#if CRYPTOPP_BOOL_X86 || CRYPTOPP_BOOL_X64
    CryptoPP::g_hasAESNI = CryptoPP::HasAESNI() && hardware;
#elif CRYPTOPP_BOOL_ARMV8
    CryptoPP::g_hasAES = CryptoPP::HasAES() && hardware;
#endif
    prepare<CryptoPP::Rijndael>(self);
    const std::string provider = ways[ENCRYPTION]->AlgorithmProvider();
    return hardware != (provider == "AESNI" || provider == "ARMv8" || provider == "Power8");
}

static int set_key(const uint8_t *master, unsigned bits, void *, direction way)
{
    ways[way]->SetKey(master, bits / 8);
    return 0;
}

template <direction way> static void process(const uint8_t *in, size_t blocks, void *, uint8_t *out)
{
    if (blocks == 1)
        ways[way]->ProcessBlock(in, out);
    else
        ways[way]->AdvancedProcessBlocks(in, NULL, out, 16 * blocks, BlockCipher::BT_AllowParallel);
}

#define FUNCTIONS set_key, process<ENCRYPTION>, process<DECRYPTION>

const contestant bench_contestants[] = {
    {"mars", 0, prepare<CryptoPP::MARS>, FUNCTIONS},
    {"rc6", 0, prepare<CryptoPP::RC6>, FUNCTIONS},
    {"rijndael", 0, prepare_rijndael, FUNCTIONS},
    {"rijndael", HARDWARE, prepare_rijndael, FUNCTIONS},
    {"serpent", 0, prepare<CryptoPP::Serpent>, FUNCTIONS},
    {"twofish", 0, prepare<CryptoPP::Twofish>, FUNCTIONS},
    END_OF_CONTESTANTS,
};

const char *bench_version(void)
{
    static char text[40];
    const int version = CryptoPP::LibraryVersion();

    std::snprintf(text, sizeof text, "%d.%d.%d", version / 100, version / 10 % 10, version % 10);
    return text;
}
