// Searches that last from one dispatch to the next, because several workgroups share each row.

layout(buffer_reference, std430, buffer_reference_align = 8) buffer StoredSearch {
    gs_search value;
};

// With several searches to a row, all rows' first searches come first.
StoredSearch search_at(uint number) {
    return StoredSearch(advance(args.searches, number, GS_SEARCH_SIZE));
}
