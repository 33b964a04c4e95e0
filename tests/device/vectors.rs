//! Vectors on both sides.

use clbind::*;
use clbind_tests::{queue, with_doubles};
use num_complex::Complex;

#[kernel(
    src = "kernel void combine(global V *x, V y, global uint *layout) {
        x[1] = x[0] + y;
        layout[0] = sizeof(V);
        layout[1] = __alignof__(V);
    }",
    generic(V: DeviceType)
)]
mod generic {}

fn combine<V: DeviceType>(queue: &Queue, x: V, y: V) -> Result<(V, [u32; 2])> {
    let (mut pair, mut layout) = (queue.upload(&[x, x])?, queue.var([0u32; 2])?);
    // SAFETY: one work-item, and two elements each.
    unsafe { generic::combine(queue, 1, &mut pair, y, &mut layout.cast_mut()?) }?;
    Ok((pair.to_vec()?[1], layout.get()?))
}

#[test]
fn each_width_and_size_of_lane_matches_the_device() -> Result<()> {
    let queue = queue();
    macro_rules! check {
        ($($vector:ty, $lane:ty;)+) => {$(
            let x = <$vector>::from(std::array::from_fn(|i| (i + 1) as $lane));
            let y = x * 2 as $lane;
            let layout = [size_of::<$vector>() as u32, align_of::<$vector>() as u32];
            assert_eq!(combine(&queue, x, y)?, (x + y, layout));
        )+};
    }
    check!(Char2, i8; Uchar3, u8; Short4, i16; Ushort16, u16; Int8, i32; Float3, f32; Ulong3, u64;);
    let doubles = || {
        check!(Double16, f64;);
        Ok(())
    };
    with_doubles(&queue, doubles())
}

#[test]
fn every_vector_is_aligned_to_its_size() {
    fn check<T: Scalar>() {
        fn layout<V>() -> [usize; 2] {
            [size_of::<V>(), align_of::<V>()]
        }
        let all = [
            layout::<Vector2<T>>(),
            layout::<Vector3<T>>(),
            layout::<Vector4<T>>(),
            layout::<Vector8<T>>(),
            layout::<Vector16<T>>(),
        ];
        assert_eq!(
            all,
            [2, 4, 4, 8, 16].map(|lanes| [lanes * size_of::<T>(); 2])
        );
    }
    let integers = [
        check::<i8>,
        check::<u8>,
        check::<i16>,
        check::<u16>,
        check::<i32>,
        check::<u32>,
        check::<i64>,
        check::<u64>,
    ];
    integers
        .iter()
        .chain(&[check::<half::f16>, check::<f32>, check::<f64>])
        .for_each(|check| check());
}

#[test]
fn a_vec_filled_by_fields_and_indices_round_trips() -> Result<()> {
    let mut values = vec![Uint4::default(); 3];
    for (i, value) in values.iter_mut().enumerate() {
        value.x = i as u32;
        value[3] = 10 * i as u32;
    }
    let back = queue().upload(&values)?.to_vec()?;
    assert_eq!(back, values);
    assert_eq!((back[2].w, <[u32; 4]>::from(back[1])), (20, [1, 0, 0, 10]));
    assert!(back.as_ptr().addr().is_multiple_of(16));
    Ok(())
}

#[test]
fn the_fourth_lane_of_three_is_ignored() {
    let mut v = Int3::new(2, 4, 6);
    assert_eq!(v / Int3::splat(2), Int3::new(1, 2, 3));
    v.w = 99;
    assert_eq!(
        (v, format!("{v:?}")),
        (Int3::new(2, 4, 6), "[2, 4, 6]".to_owned())
    );
    v -= 2 * -Int3::splat(1);
    v *= 2;
    assert_eq!(v, [8, 12, 16].into());
    assert!(std::panic::catch_unwind(|| v[3]).is_err());
}

#[test]
fn other_crates_types_convert_and_cross() -> Result<()> {
    let v = Float3::from(glam::vec3(1.0, 2.0, 3.0));
    assert_eq!(glam::Vec3A::from(v), glam::Vec3A::new(1.0, 2.0, 3.0));
    assert_eq!(
        glam::U8Vec2::from(Uchar2::new(4, 5)),
        glam::U8Vec2::new(4, 5)
    );
    let point = mint::Point3::from(v);
    assert_eq!(Float3::from(mint::Vector3::from(point)), v);

    #[kernel(src = "kernel void conjugate(global float2 *z) { z->y = -z->y; }")]
    unsafe fn conjugate(z: &mut Complex<f32>);
    let (queue, mut z) = (queue(), Complex::new(1.0, 2.0));
    // SAFETY: one work-item, one element.
    unsafe { conjugate(&queue, 1, &mut z) }?;
    assert_eq!(Float2::from(z), Float2::new(1.0, -2.0));
    let sum = combine(&queue, Complex::new(1.0, 2.0), Complex::new(0.5f64, 1.0));
    let sum = sum.map(|sum| assert_eq!(sum.0, Complex::new(1.5, 3.0)));
    with_doubles(&queue, sum)
}
