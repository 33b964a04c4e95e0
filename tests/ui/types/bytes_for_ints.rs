use clbind::{Buffer, Queue, kernel};

#[kernel(src = "kernel void paint(global int *image) { image[get_global_id(0)] = 255; }")]
fn paint(image: &mut Buffer<u8>);

fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let mut image = queue.zeros::<u8>(4)?;
    paint(&queue, 4, &mut image)
}
