//! More than 32 bits can count. These need 16 GiB on the device, so run them with `--ignored`.

use clbind::{ErrorKind, Result};
use clbind_kernels::*;
use clbind_tests::{assert_error, queue};

#[test]
#[ignore = "needs a large device"]
fn more_than_2_to_the_31_bytes() -> Result<()> {
    let (queue, len) = (queue(), (1 << 29) + 12_345);
    let mut host = vec![0u32; len];
    fastrand::Rng::with_seed(31).fill(clbind::bytemuck::cast_slice_mut(&mut host));
    let (mut x, mut out) = (queue.upload(&host)?, queue.zeros(len)?);
    inclusive_scan(&queue, &mut out, &x)?;
    let mut total = 0u32;
    for (index, (x, found)) in host.iter().zip(out.to_vec()?).enumerate() {
        total = total.wrapping_add(*x);
        assert_eq!(found, total, "at {index}");
    }
    assert_eq!(sum(&queue, &x)?, total);

    // The sum of squares tells whether they are still the same keys.
    let squares = dot(&queue, &x, &x)?;
    sort(&queue, &mut x)?;
    assert!(x.to_vec()?.is_sorted());
    assert_eq!((sum(&queue, &x)?, dot(&queue, &x, &x)?), (total, squares));
    Ok(())
}

#[test]
#[ignore = "needs a large device"]
fn more_than_2_to_the_32_elements() -> Result<()> {
    let (queue, len) = (queue(), 3 * ((1 << 31) + 5));
    let (mut x, mut out) = (queue.zeros::<u8>(len)?, queue.zeros(len)?);
    x.fill(1)?;
    x.slice_mut(len - 9..)?.fill(1)?;
    x.slice_mut(len - 2..)?.write(&[7, 0])?;
    assert_eq!(sum(&queue, &x)?, (len + 5) as u8);
    assert_eq!(
        (argmax(&queue, &x)?, argmin(&queue, &x)?),
        (Some(len - 2), Some(len - 1))
    );
    assert_eq!(histogram(&queue, &x)?[..2], [1, len as u64 - 2]);
    exclusive_scan(&queue, &mut out, &x)?;
    assert_eq!(
        out.slice(len - 2..)?.to_vec()?,
        [(len - 2) as u8, (len + 5) as u8]
    );
    transpose(&queue, &mut out, &x, 3, len / 3)?;
    axpy(&queue, &mut out, &x, 10)?;
    assert_eq!(out.slice(len - 4..)?.to_vec()?, [17, 11, 71, 0]);
    assert_error(
        sort(&queue, &mut x),
        ErrorKind::Limit,
        &["at most 4294967295 keys"],
    );
    Ok(())
}
