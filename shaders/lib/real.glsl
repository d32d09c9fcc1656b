// The operations of csrc/common/real.h on the bits of a float64, rounded to nearest even.

#define gs_real uint64_t
#define gs_bits_of(x) (x)
#define gs_real_with_bits(bits) (bits)

int top_bit(uint64_t number) {
    uvec2 words = unpackUint2x32(number);
    return words.y != 0 ? 32 + findMSB(words.y) : findMSB(words.x);
}

// The lowest bit then tells whether any were lost, which is all that rounding asks of them.
uint64_t shift_sticky(uint64_t number, int count) {
    uint64_t kept = number >> min(count, 63);
    return kept | uint64_t(kept << min(count, 63) != number);
}

// A real's magnitude is significand_of(x) * 2^scale_of(x).
int scale_of(gs_real x) {
    return max(int(x >> GS_REAL_FRACTION) & 2047, 1) - GS_REAL_BIAS - GS_REAL_FRACTION;
}

uint64_t significand_of(gs_real x) {
    uint64_t unit = GS_BIT(GS_REAL_FRACTION);
    return (x & ~GS_SIGN) < unit ? x & ~GS_SIGN : x & (unit - 1) | unit;
}

gs_real nearest_real(uint64_t sign, uint64_t significand, int scale) {
    int exponent = max(top_bit(significand) + scale + GS_REAL_BIAS, 1);
    // Two bits are kept below the last place.
    int excess = exponent - GS_REAL_BIAS - GS_REAL_FRACTION - 2 - scale;
    uint64_t kept = shift_sticky(significand, max(excess, 0)) << max(-excess, 0);
    kept = (kept + 1 + (kept >> 2 & 1)) >> 2;
    // The leading bit, and any carry, add to the exponent.
    uint64_t magnitude = (uint64_t(exponent - 1) << GS_REAL_FRACTION) + kept;
    return significand == 0 ? sign : sign | min(magnitude, uint64_t(2047) << GS_REAL_FRACTION);
}

gs_real gs_sum(gs_real a, gs_real b) {
    bool is_a_larger = (a & ~GS_SIGN) >= (b & ~GS_SIGN);
    gs_real large = is_a_larger ? a : b;
    gs_real small = is_a_larger ? b : a;
    uint64_t first = significand_of(large) << 10;
    uint64_t second = shift_sticky(significand_of(small) << 10, scale_of(large) - scale_of(small));
    uint64_t total = (a ^ b) < GS_SIGN ? first + second : first - second;
    return nearest_real((total == 0 ? a & b : large) & GS_SIGN, total, scale_of(large) - 10);
}

gs_real gs_product(gs_real a, gs_real b) {
    int shift_a = 63 - top_bit(significand_of(a) | 1);
    int shift_b = 63 - top_bit(significand_of(b) | 1);
    uint64_t first = significand_of(a) << shift_a;
    uint64_t second = significand_of(b) << shift_b;
    uint64_t product = gs_high_product(first, second) | uint64_t(first * second != 0);
    int scale = scale_of(a) - shift_a + scale_of(b) - shift_b + 64;
    return nearest_real((a ^ b) & GS_SIGN, product, scale);
}

// Long division, one bit at a time, to two places beyond the last. The lowest bit then notes
// whether anything remains.
gs_real gs_quotient(gs_real a, gs_real b) {
    int shift_a = GS_REAL_FRACTION - top_bit(significand_of(a) | 1);
    int shift_b = GS_REAL_FRACTION - top_bit(significand_of(b) | 1);
    uint64_t remainder = significand_of(a) << shift_a;
    uint64_t divisor = significand_of(b) << shift_b;
    uint64_t quotient = 0;
    const int bits = GS_REAL_FRACTION + 4;
    [[dont_unroll]] for (int i = 0; i < bits; i++) {
        bool fits = remainder >= divisor;
        quotient = 2 * quotient + uint64_t(fits);
        remainder = 2 * (fits ? remainder - divisor : remainder);
    }
    int scale = scale_of(a) - shift_a - (scale_of(b) - shift_b) - bits;
    return nearest_real((a ^ b) & GS_SIGN, 2 * quotient + uint64_t(remainder != 0), scale);
}

// The schoolbook method, which gives one bit of the root for every two bits of the radicand.
gs_real gs_square_root(gs_real x) {
    // The radicand's leading bit goes to one of the top two places, so that its scale is even.
    int shift = 63 - top_bit(significand_of(x) | 1);
    shift -= (scale_of(x) - shift) & 1;
    uint64_t radicand = significand_of(x) << shift;
    uint64_t remainder = 0;
    uint64_t root = 0;
    const int bits = GS_REAL_FRACTION + 3;
    [[dont_unroll]] for (int i = 0; i < bits; i++) {
        remainder = 4 * remainder + (radicand >> 62);
        radicand <<= 2;
        bool fits = remainder > 4 * root;
        remainder -= fits ? 4 * root + 1 : 0;
        root = 2 * root + uint64_t(fits);
    }
    int scale = (scale_of(x) - shift) / 2 + 32 - bits - 1;
    return nearest_real(0, 2 * root + uint64_t(remainder != 0), scale);
}

// Both zeros become 0, and other numbers an integer of the same sign and order.
int64_t order_of(gs_real x) { return x < GS_SIGN ? int64_t(x) : -int64_t(x & ~GS_SIGN); }

bool gs_is_less(gs_real a, gs_real b) { return order_of(a) < order_of(b); }

gs_real gs_real_of(uint64_t whole) { return nearest_real(0, whole, 0); }

uint64_t gs_whole_part(gs_real x) {
    return significand_of(x) << max(scale_of(x), 0) >> clamp(-scale_of(x), 0, 63);
}
