// Times a generated Serpent library against libgcrypt, Botan, Crypto++ and Nettle, in one process. See docs/speed.md.
//
// Contestants take turns, and each keeps its shortest sample, so that a busy machine spoils few figures. Every contestant's
// output is compared with ours before it is timed.
#include <botan/block_cipher.h>
#include <botan/cipher_mode.h>
#include <botan/stream_cipher.h>
#include <cryptopp/modes.h>
#include <cryptopp/serpent.h>
#include <cryptopp/xts.h>
#include <gcrypt.h>
#include <nettle/cbc.h>
#include <nettle/ctr.h>
#include <nettle/nettle-meta.h>
#include <nettle/xts.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "serpent.h"

namespace {

enum Mode { ECB_ENCRYPT, ECB_DECRYPT, CBC_ENCRYPT, CBC_DECRYPT, XTS_ENCRYPT, XTS_DECRYPT, CTR };
const char *const MODE_NAMES[] = {"ECB encrypt", "ECB decrypt", "CBC encrypt", "CBC decrypt", "XTS encrypt", "XTS decrypt", "CTR"};

// One message of so many bytes, in place, starting from `iv`.
using Call = std::function<void(size_t)>;

uint8_t key[64], iv[16];
alignas(64) uint8_t text[1 << 20];
uint32_t allowed_features = ~0u;
double seconds_per_row = 0.5;

Call ours(Mode mode)
{
    serpent_key first, second;
    serpent_set_key(&first, key, 32);
    serpent_set_key(&second, key + 32, 32);
    first.features &= allowed_features;
    second.features &= allowed_features;
    return [=](size_t bytes) {
        uint8_t chain[16];
        std::memcpy(chain, iv, 16);
        switch (mode) {
        case ECB_ENCRYPT: return serpent_ecb_encrypt(&first, text, text, bytes / 16);
        case ECB_DECRYPT: return serpent_ecb_decrypt(&first, text, text, bytes / 16);
        case CBC_ENCRYPT: return serpent_cbc_encrypt(&first, chain, text, text, bytes / 16);
        case CBC_DECRYPT: return serpent_cbc_decrypt(&first, chain, text, text, bytes / 16);
        case XTS_ENCRYPT: return void(serpent_xts_encrypt(&first, &second, chain, text, text, bytes));
        case XTS_DECRYPT: return void(serpent_xts_decrypt(&first, &second, chain, text, text, bytes));
        case CTR: return serpent_ctr(&first, chain, text, text, bytes);
        }
    };
}

bool is_xts(Mode mode) { return mode == XTS_ENCRYPT || mode == XTS_DECRYPT; }

// Without `restart` it carries on from its last call, which spares it the cost of taking an IV.
Call libgcrypt(Mode mode, bool restart)
{
    const int modes[] = {GCRY_CIPHER_MODE_ECB, GCRY_CIPHER_MODE_CBC, GCRY_CIPHER_MODE_XTS, GCRY_CIPHER_MODE_CTR};
    gcry_cipher_hd_t handle;
    gcry_cipher_open(&handle, GCRY_CIPHER_SERPENT256, modes[mode / 2], 0);
    gcry_cipher_setkey(handle, key, is_xts(mode) ? 64 : 32);
    std::shared_ptr<gcry_cipher_handle> cipher(handle, gcry_cipher_close);
    return [=](size_t bytes) {
        if (restart && mode > ECB_DECRYPT)
            (mode == CTR ? gcry_cipher_setctr : gcry_cipher_setiv)(cipher.get(), iv, 16);
        (mode % 2 ? gcry_cipher_decrypt : gcry_cipher_encrypt)(cipher.get(), text, bytes, nullptr, 0);
    };
}

Call botan(Mode mode)
{
    if (mode <= ECB_DECRYPT) {
        std::shared_ptr cipher = Botan::BlockCipher::create_or_throw("Serpent");
        cipher->set_key(key, 32);
        return [=](size_t bytes) { mode % 2 ? cipher->decrypt_n(text, text, bytes / 16) : cipher->encrypt_n(text, text, bytes / 16); };
    }
    const char *name = mode == CTR ? "CTR-BE(Serpent)" : is_xts(mode) ? "Serpent/XTS" : "Serpent/CBC/NoPadding";
    std::shared_ptr cipher = Botan::Cipher_Mode::create_or_throw(name, mode % 2 ? Botan::DECRYPTION : Botan::ENCRYPTION);
    cipher->set_key(key, is_xts(mode) ? 64 : 32);
    auto tail = std::make_shared<Botan::secure_vector<uint8_t>>();
    return [=](size_t bytes) {
        size_t whole = is_xts(mode) && bytes % 16 ? bytes - bytes % 16 - 16 : bytes;
        cipher->start(iv, 16);
        cipher->process(text, whole);
        if (whole < bytes) {
            tail->assign(text + whole, text + bytes);
            cipher->finish(*tail);
            std::copy(tail->begin(), tail->end(), text + whole);
        }
    };
}

template <class Cipher> Call cryptopp_as(Mode mode)
{
    auto cipher = std::make_shared<Cipher>();
    if (mode <= ECB_DECRYPT)
        cipher->SetKey(key, 32);
    else
        cipher->SetKeyWithIV(key, is_xts(mode) ? 64 : 32, iv);
    return [=](size_t bytes) {
        if (mode > ECB_DECRYPT)
            cipher->Resynchronize(iv, 16);
        size_t whole = is_xts(mode) && bytes % 16 ? bytes - bytes % 16 - 16 : bytes;
        cipher->ProcessData(text, text, whole);
        if (whole < bytes)
            cipher->ProcessLastBlock(text + whole, bytes - whole, text + whole, bytes - whole);
    };
}

Call cryptopp(Mode mode)
{
    using namespace CryptoPP;
    Call (*const makers[])(Mode) = {
        cryptopp_as<ECB_Mode<Serpent>::Encryption>, cryptopp_as<ECB_Mode<Serpent>::Decryption>,
        cryptopp_as<CBC_Mode<Serpent>::Encryption>, cryptopp_as<CBC_Mode<Serpent>::Decryption>,
        cryptopp_as<XTS_Mode<Serpent>::Encryption>, cryptopp_as<XTS_Mode<Serpent>::Decryption>,
        cryptopp_as<CTR_Mode<Serpent>::Encryption>,
    };
    return makers[mode](mode);
}

Call nettle(Mode mode)
{
    const nettle_cipher &cipher = nettle_serpent256;
    std::vector<uint8_t> first(cipher.context_size), second(cipher.context_size);
    cipher.set_encrypt_key(first.data(), key);
    cipher.set_encrypt_key(second.data(), key + 32);
    return [=](size_t bytes) {
        uint8_t chain[16];
        std::memcpy(chain, iv, 16);
        const void *a = first.data(), *b = second.data();
        switch (mode) {
        case ECB_ENCRYPT: return cipher.encrypt(a, bytes, text, text);
        case ECB_DECRYPT: return cipher.decrypt(a, bytes, text, text);
        case CBC_ENCRYPT: return cbc_encrypt(a, cipher.encrypt, 16, chain, bytes, text, text);
        case CBC_DECRYPT: return cbc_decrypt(a, cipher.decrypt, 16, chain, bytes, text, text);
        case XTS_ENCRYPT: return xts_encrypt_message(a, b, cipher.encrypt, chain, bytes, text, text);
        case XTS_DECRYPT: return xts_decrypt_message(a, b, cipher.decrypt, cipher.encrypt, chain, bytes, text, text);
        case CTR: return ctr_crypt(a, cipher.encrypt, 16, chain, bytes, text, text);
        }
    };
}

std::vector<uint8_t> answer(const Call &call, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        text[i] = uint8_t(i * i / 5);
    call(bytes);
    return {text, text + bytes};
}

void require_agreement(const char *name, const Call &call, Mode mode, size_t bytes)
{
    if (answer(call, bytes) != answer(ours(mode), bytes)) {
        std::fprintf(stderr, "%s disagrees on %s of %zu bytes\n", name, MODE_NAMES[mode], bytes);
        std::exit(1);
    }
}

// The least nanoseconds of a call, for each contestant. A sample is about 16 KiB of calls, after one to warm the caches.
std::vector<double> race(const std::vector<Call> &calls, size_t bytes, double seconds)
{
    using Clock = std::chrono::steady_clock;
    const size_t repeats = std::clamp<size_t>(16384 / bytes, 1, 32);
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    std::vector<double> least(calls.size(), 1e18);
    for (int round = 0; round < 3 || Clock::now() < end; round++) {
        for (size_t i = 0; i < calls.size(); i++) {
            calls[i](std::min<size_t>(bytes, 16384));
            const auto start = Clock::now();
            for (size_t repeat = 0; repeat < repeats; repeat++)
                calls[i](bytes);
            least[i] = std::min(least[i], std::chrono::duration<double, std::nano>(Clock::now() - start).count() / repeats);
        }
    }
    return least;
}

void headline()
{
    const struct { Mode mode; size_t bytes; } rows[] = {
        {ECB_ENCRYPT, 16384}, {ECB_DECRYPT, 16384}, {CTR, 16384}, {CBC_DECRYPT, 16384}, {XTS_ENCRYPT, 4096},
        {XTS_DECRYPT, 4096}, {CTR, 1024}, {CTR, 512}, {CBC_ENCRYPT, 16384},
    };
    std::puts("| Operation | Bytes | MB/s | Against | Its MB/s | Ratio |\n|---|---|---|---|---|---|");
    for (auto [mode, bytes] : rows) {
        const Mode theirs = mode == CBC_ENCRYPT ? mode : CTR;
        require_agreement("libgcrypt", libgcrypt(mode, true), mode, bytes);
        const auto times = race({ours(mode), libgcrypt(theirs, false)}, bytes, seconds_per_row);
        std::printf("| %s | %zu | %.0f | libgcrypt %s | %.0f | %.2f |\n", MODE_NAMES[mode], bytes, 1e3 * bytes / times[0],
                    MODE_NAMES[theirs], 1e3 * bytes / times[1], times[1] / times[0]);
    }
    serpent_key mine;
    CryptoPP::Serpent::Encryption other;
    const auto times = race({[&](size_t n) { serpent_set_key(&mine, key, n); }, [&](size_t n) { other.SetKey(key, n); }}, 32, seconds_per_row);
    std::printf("| Key set-up | 32 | %.0f ns | Crypto++ | %.0f ns | %.2f |\n", times[0], times[1], times[1] / times[0]);
}

void sweep()
{
    const char *const names[] = {"ours", "libgcrypt", "Botan", "Crypto++", "Nettle"};
    std::puts("\n| Bytes | ECB encrypt | ECB decrypt | CBC encrypt | CBC decrypt | XTS encrypt | XTS decrypt | CTR |\n|---|---|---|---|---|---|---|---|");
    for (size_t bytes : {16, 17, 32, 48, 64, 100, 128, 144, 256, 272, 384, 512, 528, 768, 1024, 1040, 1280, 4096, 65536, 1 << 20}) {
        std::printf("| %zu |", bytes);
        for (Mode mode : {ECB_ENCRYPT, ECB_DECRYPT, CBC_ENCRYPT, CBC_DECRYPT, XTS_ENCRYPT, XTS_DECRYPT, CTR}) {
            if (bytes % 16 && mode < XTS_ENCRYPT) {
                std::printf(" |");
                continue;
            }
            const std::vector<Call> calls = {ours(mode), libgcrypt(mode, true), botan(mode), cryptopp(mode), nettle(mode)};
            for (size_t i = 1; i < calls.size(); i++)
                require_agreement(names[i], calls[i], mode, bytes);
            const auto times = race(calls, bytes, seconds_per_row / 5);
            const auto best = std::min_element(times.begin() + 1, times.end());
            std::printf(" %.2f %c |", *best / times[0], names[best - times.begin()][0]);
        }
        std::puts("");
    }
}

} // namespace

int main(int count, char **arguments)
{
    bool with_sweep = false;
    for (int i = 1; i < count; i++) {
        if (std::string(arguments[i]) == "--sweep")
            with_sweep = true;
        else if (std::sscanf(arguments[i], "--seconds=%lf", &seconds_per_row) != 1 && std::sscanf(arguments[i], "--features=%u", &allowed_features) != 1) {
            std::fprintf(stderr, "usage: peers [--sweep] [--seconds=PER_ROW] [--features=MASK]\n");
            return 2;
        }
    }
    gcry_check_version(nullptr);
    for (size_t i = 0; i < sizeof key; i++)
        key[i] = iv[i % 16] = uint8_t(37 * i + 11);
    headline();
    if (with_sweep)
        sweep();
}
