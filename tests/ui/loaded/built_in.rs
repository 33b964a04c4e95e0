use clbind::{Queue, Slice, kernel};

#[kernel(program = Checked, src = "kernel void paint(global int *image) {}")]
extern "OpenCL" {
    fn paint(image: &mut Slice<u8>);
}

#[kernel(program = Bare)]
extern "OpenCL" {}

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    Checked::built_in(&queue)?.paint(&queue, 1, &mut *queue.zeros(1)?)?;
    Bare::built_in(&queue).map(drop)
}
