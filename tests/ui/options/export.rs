#[clbind::kernel(export(Parms, real, Opaque), src = "
    typedef float real;
    typedef struct { real gain; } Params;
    struct Opaque;
    kernel void k(void) {}")]
mod module {}

#[clbind::kernel(export(Params), src = "struct Params { int n; }; kernel void k(void) {}")]
fn k();

fn main() {}
