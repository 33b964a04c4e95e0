kernel void k(global int *x) {
    char bytes[16] = {1};
    *x = *(int *)bytes;
}
