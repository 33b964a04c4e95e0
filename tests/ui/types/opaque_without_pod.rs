use clbind::{Opaque, Queue};

fn main() {
    let _ = Queue::new().unwrap().upload(&[Opaque(true)]);
}
