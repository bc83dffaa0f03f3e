// Times a generated Serpent library against libgcrypt, Botan, Crypto++ and Nettle, in one process. See docs/serpent-speed.md.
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
#include <utility>
#include <vector>

#include "serpent.h"

namespace {

enum Mode { ECB_ENCRYPT, ECB_DECRYPT, CBC_ENCRYPT, CBC_DECRYPT, XTS_ENCRYPT, XTS_DECRYPT, CTR };
const char *const MODE_NAMES[] = {"ECB encrypt", "ECB decrypt", "CBC encrypt", "CBC decrypt", "XTS encrypt", "XTS decrypt", "CTR"};

// One message of so many bytes, in place, starting from `iv`.
using Call = std::function<void(size_t)>;
using Clock = std::chrono::steady_clock;

uint8_t key[64], iv[16];
alignas(64) uint8_t text[1 << 20];
uint32_t allowed_features = ~0u;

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

// Contestants at one task. Ours is the first.
struct Race {
    Mode mode;
    size_t bytes;
    std::vector<Call> calls;
    // The nanoseconds of a call, in each of a contestant's turns.
    std::vector<std::vector<double>> times{calls.size()};

    // A turn keeps the shortest of at least three samples in at least 100 microseconds: time for the vector units to wake up.
    void run()
    {
        const size_t repeats = std::clamp<size_t>(4096 / bytes, 1, 16);
        for (size_t i = 0; i < calls.size(); i++) {
            double least = 1e18;
            const auto end = Clock::now() + std::chrono::microseconds(100);
            for (int sample = 0; sample < 3 || Clock::now() < end; sample++) {
                const auto start = Clock::now();
                for (size_t repeat = 0; repeat < repeats; repeat++)
                    calls[i](bytes);
                least = std::min(least, std::chrono::duration<double, std::nano>(Clock::now() - start).count() / repeats);
            }
            times[i].push_back(least);
        }
    }

    double least(size_t i) const { return *std::min_element(times[i].begin(), times[i].end()); }

    double median(size_t i) const
    {
        auto sorted = times[i];
        std::sort(sorted.begin(), sorted.end());
        return sorted[sorted.size() / 2];
    }
};

// Every race is spread over the whole time, so that each meets the machine's quiet moments.
void run(std::vector<Race> &races, double seconds)
{
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    do {
        for (Race &race : races)
            race.run();
    } while (Clock::now() < end);
}

void headline(double seconds)
{
    const struct { Mode mode; size_t bytes; } rows[] = {
        {ECB_ENCRYPT, 16384}, {ECB_DECRYPT, 16384}, {CTR, 16384}, {CBC_DECRYPT, 16384}, {XTS_ENCRYPT, 4096},
        {XTS_DECRYPT, 4096}, {CTR, 1024}, {CTR, 512}, {CBC_ENCRYPT, 16384},
    };
    const auto rival = [](Mode mode) { return mode == CBC_ENCRYPT ? mode : CTR; };
    std::vector<Race> races;
    for (auto [mode, bytes] : rows) {
        require_agreement("libgcrypt", libgcrypt(mode, true), mode, bytes);
        races.push_back({mode, bytes, {ours(mode), libgcrypt(rival(mode), false)}});
    }
    serpent_key mine;
    CryptoPP::Serpent::Encryption other;
    races.push_back({CTR, 32, {[&](size_t n) { serpent_set_key(&mine, key, n); }, [&](size_t n) { other.SetKey(key, n); }}});
    run(races, seconds);

    std::puts("| Operation | Bytes | MB/s | Against | Its MB/s | Ratio | Of medians |\n|---|---|---|---|---|---|---|");
    for (const Race &race : races) {
        if (&race == &races.back())
            std::printf("| Key set-up | 32 | %.0f ns | Crypto++ | %.0f ns |", race.least(0), race.least(1));
        else
            std::printf("| %s | %zu | %.0f | libgcrypt %s | %.0f |", MODE_NAMES[race.mode], race.bytes, 1e3 * race.bytes / race.least(0),
                        MODE_NAMES[rival(race.mode)], 1e3 * race.bytes / race.least(1));
        std::printf(" %.2f | %.2f |\n", race.least(1) / race.least(0), race.median(1) / race.median(0));
    }
}

// The lengths are those that suit the other libraries best, and those just past a change of our path.
void sweep(double seconds)
{
    const char *const names[] = {"ours", "libgcrypt", "Botan", "Crypto++", "Nettle"};
    std::vector<Race> races;
    for (size_t bytes : {16, 17, 32, 48, 64, 80, 100, 128, 144, 256, 272, 384, 400, 512, 528, 544, 768, 784, 1024, 1040, 1056, 1280,
                         2048, 3472, 4096, 4128, 65536, 1 << 20}) {
        for (int number = bytes % 16 ? XTS_ENCRYPT : ECB_ENCRYPT; number <= CTR; number++) {
            const Mode mode = Mode(number);
            races.push_back({mode, bytes, {ours(mode), libgcrypt(mode, true), botan(mode), cryptopp(mode), nettle(mode)}});
            for (size_t i = 1; i < std::size(names); i++)
                require_agreement(names[i], races.back().calls[i], mode, bytes);
        }
    }
    run(races, seconds);

    std::puts("\nAgainst the fastest of the others, given by its first letter:\n");
    std::printf("| Bytes | ECB encrypt | ECB decrypt | CBC encrypt | CBC decrypt | XTS encrypt | XTS decrypt | CTR |\n|---|---|---|---|---|---|---|---|");
    double worst = 1e18;
    size_t row = 0;
    for (const Race &race : races) {
        if (std::exchange(row, race.bytes) != race.bytes)
            std::printf("\n| %zu |%s", race.bytes, race.bytes % 16 ? " | | | |" : "");
        size_t best = 1;
        for (size_t i = 2; i < std::size(names); i++)
            best = race.least(i) < race.least(best) ? i : best;
        std::printf(" %.2f %c |", race.least(best) / race.least(0), names[best][0]);
        worst = std::min(worst, race.least(best) / race.least(0));
    }
    std::printf("\n\nThe lowest is %.2f.\n", worst);
}

} // namespace

int main(int count, char **arguments)
{
    bool with_sweep = false;
    double seconds = 10;
    for (int i = 1; i < count; i++) {
        if (std::string(arguments[i]) == "--sweep")
            with_sweep = true;
        else if (std::sscanf(arguments[i], "--seconds=%lf", &seconds) != 1 && std::sscanf(arguments[i], "--features=%u", &allowed_features) != 1) {
            std::fprintf(stderr, "usage: peers [--sweep] [--seconds=10] [--features=MASK]\nThe sweep takes six times the seconds.\n");
            return 2;
        }
    }
    gcry_check_version(nullptr);
    for (size_t i = 0; i < sizeof key; i++)
        key[i] = iv[i % 16] = uint8_t(37 * i + 11);
    headline(seconds);
    if (with_sweep)
        sweep(6 * seconds);
}
