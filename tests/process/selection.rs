//! Finding a device, or saying what to install.

use clbind::ErrorKind::{NoDevice, Unsupported};
use clbind::{Device, DeviceKind, Queue, kernel};
use clbind_shim::state;
use clbind_tests::{assert_error, in_child, queue};
use opencl3::device::CL_DEVICE_NAME;
use std::path::Path;

fn folder(name: &str) -> std::path::PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_that_does_not_load_says_what_to_install() {
    // The dynamic linker stops at the first file of the name, as it does when there is none.
    let folder = folder("no-library");
    std::fs::write(folder.join("libOpenCL.so.1"), "").unwrap();
    in_child(
        &[
            ("LD_LIBRARY_PATH", &folder),
            ("OPENCL_DYLIB_PATH", &"/nowhere"),
        ],
        || {
            assert_error(
                Queue::new(),
                NoDevice,
                &["library could not be loaded", "apt install"],
            );
        },
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_loader_with_no_driver_says_what_to_install() {
    in_child(
        &[
            ("OCL_ICD_VENDORS", &folder("no-driver")),
            ("OCL_ICD_FILENAMES", &""),
        ],
        || {
            assert_error(Queue::new(), NoDevice, &["no driver", "pocl-opencl-icd"]);
        },
    );
}

/// PoCL lists two devices, and the shim makes the second a GPU and puts a broken platform first.
#[track_caller]
fn with_two_devices(wish: &str, body: impl FnOnce(Vec<Device>)) {
    let library: &Path = &clbind_shim::path();
    let devices = "basic pthread";
    in_child(
        &[
            ("OPENCL_DYLIB_PATH", &library),
            ("POCL_DEVICES", &devices),
            ("CLBIND_DEVICE", &wish),
        ],
        || {
            state().has_gpu = true;
            state().answers = &[(CL_DEVICE_NAME, b"a slow processor")];
            state().answers_of_later_devices = &[(CL_DEVICE_NAME, b"a fast processor")];
            state().has_broken_platform = true;
            body(Device::all().unwrap());
        },
    );
}

#[test]
fn a_gpu_is_best_and_only_its_context_is_made() {
    with_two_devices("", |all| {
        let best = Device::best().unwrap();
        assert_eq!(
            (all[0].kind(), best.kind()),
            (DeviceKind::Cpu, DeviceKind::Gpu)
        );
        assert_eq!(
            state()
                .calls
                .iter()
                .filter(|call| **call == "clCreateContext")
                .count(),
            1
        );
    });
}

#[test]
fn the_environment_overrides_the_choice() {
    for wish in ["0", "CPU", "Slow"] {
        with_two_devices(wish, |all| assert_eq!(Device::best().unwrap(), all[0]));
    }
    for wish in ["abacus", "17"] {
        with_two_devices(wish, |all| {
            assert_error(
                Device::best(),
                NoDevice,
                &[wish, &format!("\n  1: {}", all[1])],
            );
        });
    }
}

#[kernel(file = "kernels/blas.cl", generic(TYPE: Float))]
mod blas {}

#[kernel(src = "kernel void single(global float *x) { *x = 1; }
    #ifdef cl_khr_fp64
    typedef struct { double value; } Precise;
    kernel void precise(global Precise *x) { x->value = 1; }
    #endif")]
mod mixed {}

#[test]
fn a_device_without_doubles_names_the_extension_and_still_runs_floats() {
    crate::with_shim(|| {
        state().rewrite = Some(("cl_khr_fp64", "           "));
        let queue = queue();
        let (mut single, mut double) = (queue.var(0f32).unwrap(), queue.var(0f64).unwrap());
        let parts = ["cl_khr_fp64", queue.device().name()];
        // SAFETY: one work-item, one element each.
        unsafe {
            assert_error(
                blas::axpy(&queue, 1, &mut double, &queue.var(1.0).unwrap(), 2.0, 1),
                Unsupported,
                &parts,
            );
            assert_error(blas::program::<f64>(&queue), Unsupported, &parts);
            assert_error(
                mixed::precise(&queue, 1, &mut queue.zeros(1).unwrap()),
                Unsupported,
                &parts,
            );
            mixed::single(&queue, 1, &mut single).unwrap();
            blas::axpy(&queue, 1, &mut single, &queue.var(1.0).unwrap(), 2.0, 1).unwrap();
        }
        assert_eq!(single.get().unwrap(), 3.0);
    });
}

#[test]
fn two_like_devices_print_differently() {
    in_child(&[("POCL_DEVICES", &"pthread pthread")], || {
        let all = Device::all().unwrap();
        let like = Vec::from_iter(
            all.iter()
                .enumerate()
                .filter(|it| it.1.kind() == DeviceKind::Cpu),
        );
        assert_eq!(like[0].1.name(), like[1].1.name());
        for (index, device) in &like {
            assert_eq!(device.to_string(), format!("{} #{index}", device.name()));
        }
        let [first, second] = [0, 1].map(|i| Queue::on(like[i].1).unwrap());
        let (host, mut on_second) = (
            Vec::from_iter(0..9_000_000u64),
            second.zeros(9_000_000).unwrap(),
        );
        let x = first.upload(&host).unwrap();
        let names = [0, 1].map(|i| format!("`{}`", like[i].1));
        let parts = [&*names[0], &names[1], "`to_buffer`"];
        assert_error(
            on_second.copy_from(&x),
            clbind::ErrorKind::InvalidArgument,
            &parts,
        );
        on_second.copy_from(&x.to_buffer(&second).unwrap()).unwrap();
        assert!(on_second.to_vec().unwrap() == host);
    });
}

#[test]
fn a_device_tells_its_identity_and_is_chosen_by_its_uuid() {
    const UUID: &str = "00010203-0405-0607-0809-0a0b0c0d0eff";
    let wishes = [
        (UUID, true),
        ("GPU-000102030405060708090A0B0C0D0EFF", true),
        (&"f".repeat(32), false),
    ];
    for (wish, is_found) in wishes {
        in_child(
            &[
                ("OPENCL_DYLIB_PATH", &clbind_shim::path()),
                ("CLBIND_DEVICE", &wish),
            ],
            || {
                const PCI: [u8; 16] = {
                    // SAFETY: any bytes are bytes.
                    unsafe { std::mem::transmute([0u32, 0x3b, 0, 1]) }
                };
                state().answers = &[
                    (0x1030, b"cl_khr_device_uuid cl_khr_pci_bus_info"),
                    (0x102d, b"580.1"),
                    (0x102f, b"OpenCL 2.1 of a vendor"),
                    (
                        0x106a,
                        &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 255],
                    ),
                    (0x410f, &PCI),
                ];
                if !is_found {
                    return assert_error(Device::best(), NoDevice, &[UUID]);
                }
                let device = Device::best().unwrap();
                assert_eq!(
                    (device.driver_version(), device.opencl_version()),
                    ("580.1", (2, 1))
                );
                assert_eq!(
                    device.uuid().zip(device.pci_address()),
                    Some((UUID.into(), "0000:3b:00.1".into()))
                );
                assert_error(
                    device.raw_info(0),
                    clbind::ErrorKind::Driver,
                    &["clGetDeviceInfo"],
                );
            },
        );
    }
}
