#[clbind::kernel(checked, src = "
kernel void fine(global int *x) { *x = 1; }
kernel void table(global ulong *x) { *(global int *)x[0] = 1; }")]
mod kernels {}

fn main() -> clbind::Result<()> {
    let queue = clbind::Queue::new()?;
    let mut x = queue.zeros::<i32>(1)?;
    kernels::fine(&queue, 1, &mut x)?;
    kernels::table(&queue, 1, &mut queue.zeros::<u64>(1)?)
}
