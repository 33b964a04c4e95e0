//! Which devices are there, and which will clbind choose? `CLBIND_DEVICE` takes an index from here.

#![forbid(unsafe_code)]

use clbind::{Device, Result};

fn main() -> Result<()> {
    let (devices, best) = (Device::all()?, Device::best()?);
    assert!(devices.contains(&best));
    for (index, device) in devices.iter().enumerate() {
        let (limits, mark) = (
            device.limits(),
            if *device == best { ", chosen" } else { "" },
        );
        println!(
            "{index}: {device} ({:?}, {}{mark})",
            device.kind(),
            device.platform()
        );
        let ((major, minor), driver) = (device.opencl_version(), device.driver_version());
        let places = [device.uuid(), device.pci_address()].into_iter().flatten();
        println!(
            "   OpenCL {major}.{minor}, driver {driver} {}",
            Vec::from_iter(places).join(" ")
        );
        println!(
            "   {} compute units, {} MiB, groups of {} with {} KiB, doubles: {}",
            limits.compute_units,
            limits.global_memory >> 20,
            limits.max_group_size,
            limits.local_memory >> 10,
            device.has_extension("cl_khr_fp64")
        );
    }
    Ok(())
}
