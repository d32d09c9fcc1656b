// Loads and stores of 1-, 2-, 4- and 8-byte elements through device addresses.
// A buffer is smaller than 4 GiB and a whole number of 16-byte blocks long.

#define Address uvec2

// An element's bits, moved up to the top of 64: `y` is the high word.
#define Bits uvec2

layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, buffer_reference_align = 8) buffer WordPair { uvec2 value; };
#ifdef FAST
layout(buffer_reference, buffer_reference_align = 1) buffer Byte { uint8_t value; };
layout(buffer_reference, buffer_reference_align = 2) buffer HalfWord { uint16_t value; };
#endif

uvec2 add64(uvec2 a, uvec2 b) {
    uint carry;
    uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

Address address_of(Address array, uint position, uint size) {
#ifdef FAST
    return unpackUint2x32(packUint2x32(array) + uint64_t(position) * size);
#else
    return add64(array, uvec2(position * size, 0));
#endif
}

uint load_word(Address array, uint position) { return Word(address_of(array, position, 4)).value; }

void store_word(Address array, uint position, uint word) {
    Word(address_of(array, position, 4)).value = word;
}

Bits load_element(Address array, uint position, uint size) {
    if (size == 8) {
        return WordPair(address_of(array, position, 8)).value;
    }
    uint per_word = 4 / size;
    uint word = load_word(array, position / per_word);
    return Bits(0, word >> (position % per_word * 8 * size) << (32 - 8 * size));
}

void store_narrow(Address array, uint position, uint size, uint value) {
#ifdef FAST
    if (size == 1) {
        Byte(address_of(array, position, 1)).value = uint8_t(value);
    } else {
        HalfWord(address_of(array, position, 2)).value = uint16_t(value);
    }
#else
    // Other invocations own the rest of the word.
    uint per_word = 4 / size;
    uint shift = position % per_word * 8 * size;
    Word word = Word(address_of(array, position / per_word, 4));
    atomicAnd(word.value, ~(~0u >> (32 - 8 * size) << shift));
    atomicOr(word.value, value << shift);
#endif
}

void store_element(Address array, uint position, uint size, Bits bits) {
    if (size == 8) {
        WordPair(address_of(array, position, 8)).value = bits;
    } else if (size == 4) {
        store_word(array, position, bits.y);
    } else {
        store_narrow(array, position, size, bits.y >> (32 - 8 * size));
    }
}

void store_index(Address array, uint position, bool wide, uint index) {
    if (wide) {
        store_element(array, position, 8, uvec2(index, 0));
    } else {
        store_word(array, position, index);
    }
}
