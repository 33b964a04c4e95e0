#[clbind::kernel(checked, named_arguments, src = "
    kernel void crop(int width, int height) {}
    kernel void jump(int n) { goto inner; for (;;) { inner: break; } }")]
mod k {}

fn main() -> clbind::Result<()> {
    let queue = clbind::Queue::new()?;
    k::crop { width: 4 }.launch(&queue, 1)?;
    k::jump { n: 4 }.launch(&queue, 1)
}
