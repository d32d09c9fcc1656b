// Where a row's sample comes from, and the splitters that are taken from it.

uint high_product(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}

uint scramble(uint number) {
    number *= 0x9E3779B1u;
    return (number ^ number >> 15) * 0x2C9277B5u;
}

// The row is divided into equal strata, and each gives one sample from a random place. So positions
// rise with numbers, and a stable sort of the sample orders equal keys by position.
uint sampled_position(gs_sampling sampling, uint number) {
    return number * sampling.spacing + high_product(number, sampling.spacing_fraction) +
           high_product(scramble(number + sampling.seed), sampling.spacing);
}

// The lower bound of a final bucket. A key is frequent if it has enough copies to swell a bucket.
// The last two fields serve to share those out among several, and are zero for any other key.
struct Splitter {
    Bits key;
    uint tie;    // With indices, the splitter's own. Without, the copies before it in the sample.
    uint copies; // In the sample.
};

const uint COPY_UNITS = 16; // Copies are counted in sixteenths of a bucket.

Block splitter_at(Address splitters, uint number) { return Block(advance(splitters, number, 16)); }

Splitter load_splitter(Address splitters, uint number) {
    uvec4 words = splitter_at(splitters, number).value;
    return Splitter(words.xy, words.z, words.w);
}
