use clbind::Queue;



fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    queue.zeros::<[u8; 0]>(1).map(drop)
}
