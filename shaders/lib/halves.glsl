// Half of a positive whole number, as the bits of a float64. Average ranks are such halves.
Bits half_of(uint whole) {
    int top = findMSB(whole);
    uint fraction = whole << (31 - top) << 1;
    return Bits(fraction << 20, uint(1022 + top) << 20 | fraction >> 12);
}
