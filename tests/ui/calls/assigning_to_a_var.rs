use clbind::Queue;



fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let mut flag = queue.var(0)?;
    *flag = 1;
    Ok(())
}
