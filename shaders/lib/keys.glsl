// Elements to keys and back: the mapping of csrc/common/keys.h, at a width of 64 bits.

bool has_flag(uint flag) { return (args.target.flags & flag) != 0; }

const Bits SIGN = Bits(0, 0x80000000u);
const uint UNIT_SHIFT = WIDE_KEYS ? 0 : 32 - 8 * ELEMENT_SIZE;

// The lowest bit of an element, as a key. Mesa 22 miscompiles a specialized choice between whole
// vectors.
Bits unit() { return Bits(WIDE_KEYS ? 1 : 0, WIDE_KEYS ? 0 : 1u << UNIT_SHIFT); }

Bits key_add(Bits a, Bits b) { return WIDE_KEYS ? add64(a, b) : Bits(0, a.y + b.y); }

Bits key_subtract(Bits a, Bits b) {
    return WIDE_KEYS ? ~add64(~a, b) : Bits(0, a.y - b.y);
}

// Floats count away from zero in both directions, so negative ones have their magnitude flipped.
Bits flip_if_negative(Bits bits) {
    Bits magnitude = has_flag(GS_FLOAT_KEYS) ? key_subtract(SIGN, unit()) : Bits(0);
    return bits ^ (magnitude & uint(int(bits.y) >> 31));
}

// The keys of the two zeros of a float, and the least key of a NaN.
Bits high_zero() { return key_subtract(SIGN, args.target.bias); }

Bits low_zero() { return key_subtract(high_zero(), unit()); }

Bits first_nan() { return key_add(high_zero(), high_zero()); }

// Every element has a key of its own, so -0.0 comes before 0.0.
Bits unfolded_key(Bits element) {
    return key_subtract(flip_if_negative(element) ^ args.target.flip, args.target.bias);
}

// With indices, both zeros share one key and so do all NaNs, which leaves them in input order.
Bits encode(Bits element) {
    Bits key = unfolded_key(element);
    if (INDEXED) {
        bool folds = has_flag(GS_FLOAT_KEYS);
        Bits zero = mix(high_zero(), low_zero(), bvec2(folds));
        Bits ceiling = mix(PADDING.key, first_nan(), bvec2(folds));
        key = mix(key, zero, bvec2(key_equal(key, high_zero())));
        key = mix(ceiling, key, bvec2(key_less(key, ceiling)));
    }
    return key;
}

// Whether `key` stands for several elements, so that decoding cannot recover the right one.
bool is_shared(Bits key) {
    return INDEXED && has_flag(GS_FLOAT_KEYS) &&
           any(bvec2(key_equal(key, low_zero()), key_equal(key, first_nan())));
}

Bits decode(Bits key) {
    return flip_if_negative(key_add(key, args.target.bias) ^ args.target.flip);
}
