kernel void k(global int *x) { x[0] = work_group_reduce_max(x[1]); }
