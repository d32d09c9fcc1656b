// Loads and stores of 1-, 2-, 4- and 8-byte elements through device addresses.
// A buffer is smaller than 4 GiB and a whole number of 16-byte blocks long.

#define Address uvec2

// An element's bits, moved up to the top of 64: `y` is the high word.
#define Bits uvec2

layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, buffer_reference_align = 8) buffer WordPair { uvec2 value; };
layout(buffer_reference, buffer_reference_align = 16) buffer Block { uvec4 value; };
#ifdef FAST
layout(buffer_reference, buffer_reference_align = 1) buffer Byte { uint8_t value; };
layout(buffer_reference, buffer_reference_align = 2) buffer HalfWord { uint16_t value; };
#endif

uvec2 add64(uvec2 a, uvec2 b) {
    uint carry;
    uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

// The address `count` elements further on. With a constant `size` this is one multiply-add.
Address advance(Address address, uint count, uint size) {
#ifdef FAST
    return unpackUint2x32(packUint2x32(address) + uint64_t(count) * size);
#else
    return add64(address, uvec2(count * size, 0));
#endif
}

Word word_around(Address address) { return Word(Address(address.x & ~3u, address.y)); }

uint shift_in_word(Address address) { return address.x % 4 * 8; }

Bits load(Address address, uint size) {
    if (size == 8) {
        return WordPair(address).value;
    }
    if (size == 4) {
        return Bits(0, Word(address).value);
    }
    return Bits(0, word_around(address).value >> shift_in_word(address) << (32 - 8 * size));
}

void store_narrow(Address address, uint size, uint value) {
#ifdef FAST
    if (size == 1) {
        Byte(address).value = uint8_t(value);
    } else {
        HalfWord(address).value = uint16_t(value);
    }
#else
    // Other invocations own the rest of the word.
    uint mask = ~0u >> (32 - 8 * size);
    atomicAnd(word_around(address).value, ~(mask << shift_in_word(address)));
    atomicOr(word_around(address).value, value << shift_in_word(address));
#endif
}

void store(Address address, uint size, Bits bits) {
    if (size == 8) {
        WordPair(address).value = bits;
    } else if (size == 4) {
        Word(address).value = bits.y;
    } else {
        store_narrow(address, size, bits.y >> (32 - 8 * size));
    }
}

Bits load_element(Address array, uint position, uint size) {
    return load(advance(array, position, size), size);
}

// A span is a stretch of an array. x: its first position; y: its length.
WordPair span_at(Address spans, uint number) { return WordPair(advance(spans, number, 8)); }

Word word_at(Address words, uint number) { return Word(advance(words, number, 4)); }

bool is_null(Address address) { return address == Address(0); }

// An index, as the bits of an integer of 4 or 8 bytes.
Bits index_bits(uint index, uint size) { return size == 8 ? Bits(index, 0) : Bits(0, index); }

// One thread's share of a copy between an array and registers. The thread's item i is element
// `first + i * step` of the array. Near the array's end only the first few items take part, namely
// those with `i * THREADS < reach`. That form spares a division, since each i is a constant.
struct Sweep {
    uint first;
    uint step;
    int reach;
};

// For the thread that copies slots thread, thread + THREADS, ... of `slots`.
Sweep sweep_of(uint thread, uint slots, uint first, uint step) {
    return Sweep(first, step, int(slots - thread));
}

bool reaches(Sweep sweep, uint i) { return int(i * THREADS) < sweep.reach; }

Address sweep_address(Sweep sweep, Address array, uint i, uint size) {
    return advance(advance(array, sweep.first, size), sweep.step, i * size);
}
