use clbind::{Queue, Slice};



fn main() -> clbind::Result<()> {
    let queue = Queue::new()?;
    let (mut a, mut b) = (queue.zeros::<u8>(1)?, queue.zeros::<u8>(2)?);
    std::mem::swap::<Slice<u8>>(&mut a, &mut b);
    Ok(())
}
