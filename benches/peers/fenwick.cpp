// clinic_queue from bytes to str, tuned: fixed offsets, no validation, no calendar, a binary
// Fenwick tree with no branch, and table-driven output written straight into the result.
#include <Python.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace {

constexpr int LEVELS = 16, KEYS = 1 << LEVELS, BLOCK = 1024;
// Node n, from 1, counts the keys under its left child; the leaves follow.
uint32_t tree[2 * KEYS];

// Each number's four decimal digits, one to a byte.
constexpr auto FOUR_DIGITS = [] {
    std::array<uint32_t, 10000> table{};
    for (uint32_t n = 0; n < 10000; n++)
        table[n] = n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
    return table;
}();

// Orders dates as DD/MM/YYYY, by giving every month 31 days and so every year 372.
inline int ordinal(const char *date) {
    auto two = [&](int at) { return date[at] * 10 + date[at + 1] - '0' * 11; };
    return (two(6) * 100 + two(8)) * 372 + two(3) * 31 + two(0);
}

inline uint32_t count_and_add(uint32_t key) {
    uint32_t leaf = key + KEYS, ahead = tree[leaf]++;
#pragma GCC unroll 16
    for (int level = 0; level < LEVELS; level++) {
        uint32_t is_right = leaf >> level & 1, &left = tree[leaf >> (level + 1)];
        ahead += left & -is_right;
        left += is_right ^ 1;
    }
    return ahead;
}

// Writes up to eight digits in one store, with the leading zeros shifted out.
inline char *write_number(char *out, uint32_t number) {
    uint64_t digits = FOUR_DIGITS[number / 10000] | uint64_t{FOUR_DIGITS[number % 10000]} << 32;
    int zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;
    digits = (digits | 0x3030303030303030) >> 8 * zeros;
    std::memcpy(out, &digits, 8);
    return out + 8 - zeros;
}

}  // namespace

extern "C" PyObject *solve(PyObject *input) {
    char *in;
    long people = std::strtol(PyBytes_AS_STRING(input), &in, 10);
    int today = ordinal(in + 1);
    in += 12;
    std::memset(tree, 0, sizeof tree);
    PyObject *result = PyUnicode_New(20 * people + 8, 127);
    char *start = static_cast<char *>(PyUnicode_DATA(result)), *out = start;
    uint32_t asked = 0, keys[BLOCK], answers[BLOCK];
    for (; people > 0; people -= BLOCK, in += 13 * BLOCK) {
        int size = std::min<long>(people, BLOCK), askers = 0;
        for (int i = 0; i < size; i++) {
            int old = today - ordinal(in + 13 * i + 2);
            // With no branch: a child's key is its age, and anyone else's has its bits flipped.
            keys[i] = old ^ (-(old >= 7 * 372) & (KEYS - 1));
        }
        for (int i = 0; i < size; i++) {
            answers[askers] = count_and_add(keys[i]);
            askers += in[13 * i] & 1;
        }
        for (int i = 0; i < askers; i++) {
            *out++ = '#';
            out = write_number(out, ++asked);
            std::memcpy(out, ": ", 2);
            out = write_number(out + 2, answers[i]);
            *out++ = '\n';
        }
    }
    PyUnicode_Resize(&result, out - start);
    return result;
}
