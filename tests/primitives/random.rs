//! Random inputs.

use crate::monoids::assert_equal;
use crate::{Trial, in_each_layout};
use clbind::{Result, Uint2, Uint4, function};
use clbind_kernels::algorithms::*;
use clbind_tests::{is_simulated, queue, with_doubles};

#[function(file = "../kernels/cl/fused/philox.h")]
fn philox(counter: Uint4, key: Uint2) -> Uint4;

#[function(expr = "(uint4)(i, 0, 0, 0)")]
fn counter(i: u32) -> Uint4;

/// The known answers that Random123 publishes for Philox4x32-10.
#[test]
fn philox_gives_the_published_vectors() -> Result<()> {
    let queue = queue();
    let pi = [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344];
    let counters = queue.upload(&[[0; 4], [!0; 4], pi].map(Uint4::from))?;
    let keys = queue.upload(&[[0; 2], [!0; 2], [0xa409_3822, 0x299f_31d0]].map(Uint2::from))?;
    let expected = [
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ];
    let found = collect(&queue, map((&counters, &keys), philox))?;
    assert_eq!(found.to_vec()?, expected.map(Uint4::from));
    assert_eq!(
        collect(&queue, uniform::<u32>(4, 0))?.to_vec()?,
        expected[0]
    );
    Ok(())
}

#[test]
fn each_type_takes_its_bits_from_the_seeds_stream() {
    in_each_layout(|Trial { queue, .. }| {
        let (seed, key) = (0x0123_4567_89ab_cdef, Uint2::new(0x89ab_cdef, 0x0123_4567));
        let blocks = collect(
            queue,
            map((map(indices(600), counter), repeat(key)), philox),
        )?;
        let (words, pairs) = (
            blocks.cast::<u32>()?.to_vec()?,
            blocks.cast::<u64>()?.to_vec()?,
        );
        assert_equal(&collect(queue, uniform(2400, seed))?.to_vec()?, &words);
        assert_equal(&collect(queue, uniform(1200, seed))?.to_vec()?, &pairs);
        let floats = Vec::from_iter(
            words
                .iter()
                .map(|word| (word >> 8) as f32 / (1 << 24) as f32),
        );
        assert_equal(
            &collect(queue, uniform(2399, seed))?.to_vec()?,
            &floats[..2399],
        );
        let doubles = Vec::from_iter(
            pairs
                .iter()
                .map(|pair| (pair >> 11) as f64 / (1u64 << 53) as f64),
        );
        let found = collect(queue, uniform(1200, seed)).and_then(|it| it.to_vec());
        with_doubles(queue, found.map(|found| assert_equal(&found, &doubles)))
    });
}

/// Each bound is five standard errors.
fn assert_normal(x: Vec<f64>) {
    let n = x.len() as f64;
    let moment = |power| x.iter().map(|x| x.powi(power)).sum::<f64>() / n;
    for (power, expected, variance) in
        [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)]
    {
        let found = moment(power);
        assert!(
            (found - expected).abs() < 5.0 * (variance / n).sqrt(),
            "{power}: {found}"
        );
    }
    let neighbours = x.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / n;
    assert!(neighbours.abs() < 5.0 / n.sqrt());
}

#[test]
fn normal_numbers_have_the_moments_of_their_distribution() -> Result<()> {
    let queue = queue();
    let len = if is_simulated(&queue) {
        1000
    } else {
        1_000_000
    };
    let floats = collect(&queue, normal::<f32>(len, 3))?.to_vec()?;
    assert_normal(floats.into_iter().map(f64::from).collect());
    let doubles = collect(&queue, normal::<f64>(len, 4)).and_then(|it| it.to_vec());
    with_doubles(&queue, doubles.map(assert_normal))
}
