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

// Sample `number` lies anywhere in the row's `number`th stretch, so positions rise with numbers.
uint sampled_position(gs_sampling sampling, uint number) {
    return number * sampling.spacing + high_product(number, sampling.spacing_fraction) +
           high_product(scramble(number + sampling.seed), sampling.spacing);
}

// The lower bound of a final bucket. The last two fields share out the copies of a frequent key,
// and are zero for any other.
struct Splitter {
    Bits key;
    uint tie;    // With indices, its own. Without, the copies before it in the sample.
    uint copies; // In the sample.
};

const uint COPY_UNITS = 16; // Copies are counted in such parts of a bucket's samples.

Block splitter_at(Address splitters, uint number) { return Block(advance(splitters, number, 16)); }

Splitter load_splitter(Address splitters, uint number) {
    uvec4 words = splitter_at(splitters, number).value;
    return Splitter(words.xy, words.z, words.w);
}
