kernel void swap(global int *out, local int *given) {
    local int own[2], never_read[2];
    never_read[0] = 1;
    out[0] = own[1] + given[1];
}
