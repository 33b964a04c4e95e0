//! What tells a device and its driver from others.

use super::Device;
use crate::Result;
use opencl3::device::{CL_DEVICE_PCI_BUS_INFO_KHR, CL_DEVICE_UUID_KHR};

impl Device {
    /// Returns the version of the device's driver, in the vendor's own form.
    ///
    /// ```
    /// println!("driver {}", clbind::Device::best()?.driver_version());
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn driver_version(&self) -> &str {
        &self.info().driver_version
    }

    /// Returns the major and minor version of OpenCL that the device supports.
    ///
    /// ```
    /// assert!(clbind::Device::best()?.opencl_version() >= (1, 2));
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn opencl_version(&self) -> (u32, u32) {
        let numbers = self.info().version.split([' ', '.']).skip(1);
        let mut numbers = numbers.map_while(|number| number.parse().ok());
        // clbind lists no device that is older than OpenCL 1.2.
        numbers.next().zip(numbers.next()).unwrap_or((1, 2))
    }

    /// Returns the device's UUID, if the driver has `cl_khr_device_uuid`. Unlike an index it stays the same
    /// from run to run, and `CLBIND_DEVICE` takes it.
    ///
    /// ```
    /// if let Some(uuid) = clbind::Device::best()?.uuid() {
    ///     assert_eq!(uuid.len(), "01234567-89ab-cdef-0123-456789abcdef".len());
    /// }
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn uuid(&self) -> Option<String> {
        let bytes = self.optional("cl_khr_device_uuid", CL_DEVICE_UUID_KHR)?;
        let mut text = format!("{:032x}", u128::from_be_bytes(bytes));
        for at in [8, 13, 18, 23] {
            text.insert(at, '-');
        }
        Some(text)
    }

    /// Returns the device's place on the PCI bus as `lspci -D` shows it, such as `0000:3b:00.0`, if the driver
    /// has `cl_khr_pci_bus_info`.
    ///
    /// ```
    /// println!("{:?}", clbind::Device::best()?.pci_address());
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn pci_address(&self) -> Option<String> {
        let [domain, bus, device, function]: [u32; 4] =
            self.optional("cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR)?;
        Some(format!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}"))
    }

    /// Returns the bytes that `clGetDeviceInfo` gives for `name`, for a property that has no method here.
    ///
    /// ```
    /// const CL_DEVICE_ADDRESS_BITS: u32 = 0x100d;
    /// let bytes = clbind::Device::best()?.raw_info(CL_DEVICE_ADDRESS_BITS)?;
    /// assert!(clbind::bytemuck::pod_read_unaligned::<u32>(&bytes) >= 32);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver does not know `name`.
    pub fn raw_info(&self, name: u32) -> Result<Vec<u8>> {
        self.0.driver.id.bytes(name)
    }

    /// Queries the property `name`, if the device has the `extension` that defines it.
    fn optional<T: bytemuck::Pod>(&self, extension: &str, name: u32) -> Option<T> {
        let answer = || self.driver().id.value(name).ok();
        self.has_extension(extension).then(answer)?
    }
}
