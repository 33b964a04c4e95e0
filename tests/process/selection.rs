//! Finding a device, or saying what to install.

use clbind::ErrorKind::{NoDevice, Unsupported};
use clbind::{Device, DeviceKind, Queue, kernel};
use clbind_shim::state;
use clbind_tests::{assert_error, in_child, queue};
use std::path::Path;

fn folder(name: &str) -> std::path::PathBuf {
    let folder = std::env::temp_dir().join(format!("clbind-test-{name}"));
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
    for wish in ["0", "CPU", "Basic"] {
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
