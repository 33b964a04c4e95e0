//! What can go wrong at run time.

pub(crate) use clbind_model::counted;
use std::fmt;

/// A result whose error is clbind's [`Error`] unless another is named.
///
/// ```
/// fn three_zeros(queue: &clbind::Queue) -> clbind::Result<Vec<f32>> {
///     queue.zeros(3)?.to_vec()
/// }
/// # assert_eq!(three_zeros(&clbind::Queue::new()?)?, [0.0; 3]);
/// # Ok::<(), clbind::Error>(())
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure at run time. Its text gives the cause and the fix.
///
/// `Debug` prints the same text as `Display`, so that it reads well when `main` returns it.
///
/// ```
/// use clbind::{ErrorKind, Queue};
///
/// let buffer = Queue::new()?.zeros::<u8>(4)?;
/// let error = buffer.slice(2..9).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidArgument);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    text: String,
    code: Option<i32>,
    log: Option<String>,
}

/// The class of an [`Error`], for code that reacts to it.
///
/// ```
/// match clbind::Queue::new() {
///     Err(error) if error.kind() == clbind::ErrorKind::NoDevice => println!("using the host"),
///     other => println!("using {}", other?.device().name()),
/// }
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no OpenCL library, no driver, or no device that fits the request.
    NoDevice,
    /// The device's compiler refused the source, or a loaded source cannot be read.
    Build,
    /// The device reads a kernel's signature, a struct or a constant differently than `#[kernel]` did, or a loaded
    /// kernel is not as declared.
    Mismatch,
    /// A grid, a length, a range or a stated condition does not fit. Nothing was enqueued.
    InvalidArgument,
    /// The request is past one of the device's limits, or the host's memory.
    Limit,
    /// The device lacks an extension, an image format, or the kernel itself.
    Unsupported,
    /// A call to the driver failed.
    Driver,
    /// A checked kernel broke a rule: it went out of bounds, divided by zero, missed a barrier, or had a race that is denied. It
    /// has stayed inside its memory, and the queue and the memory stay usable.
    Fault,
}

impl Error {
    /// Creates an error of your own, for functions that wrap kernels and return [`Result`].
    ///
    /// ```
    /// use clbind::{Error, ErrorKind};
    ///
    /// let error = Error::new(ErrorKind::InvalidArgument, "the matrix is not square");
    /// assert_eq!(error.to_string(), "the matrix is not square");
    /// ```
    #[cold]
    pub fn new(kind: ErrorKind, text: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            text: text.into(),
            code: None,
            log: None,
        }))
    }

    /// Returns the class of the error.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let error = queue.zeros::<u64>(usize::MAX).unwrap_err();
    /// assert_eq!(error.kind(), clbind::ErrorKind::Limit);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Returns the OpenCL error code, if the driver gave one.
    ///
    /// ```
    /// fn is_out_of_resources(error: &clbind::Error) -> bool {
    ///     error.code() == Some(-5)
    /// }
    /// ```
    #[must_use]
    pub fn code(&self) -> Option<i32> {
        self.0.code
    }

    /// Returns the whole log of the device's compiler, if a build failed.
    ///
    /// ```
    /// #[clbind::kernel(src = "kernel void k(int n) { n = missing; }", check = false)]
    /// mod broken {}
    ///
    /// # fn main() -> clbind::Result<()> {
    /// let error = broken::program(&clbind::Queue::new()?).unwrap_err();
    /// assert!(error.log().is_some_and(|log| log.contains("missing")));
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn log(&self) -> Option<&str> {
        self.0.log.as_deref()
    }

    pub(crate) fn with_code(mut self, code: i32) -> Self {
        self.0.code = Some(code);
        self
    }

    pub(crate) fn with_log(mut self, log: String) -> Self {
        self.0.log = Some(log);
        self
    }

    /// Puts the name of a kernel ahead of the error's text.
    #[cold]
    pub(crate) fn in_kernel(mut self, name: &str) -> Self {
        self.0.text = format!("kernel `{name}`: {}", self.0.text);
        self
    }

    /// Puts the name of a parameter ahead of the error's text.
    #[cold]
    pub(crate) fn in_parameter(mut self, name: &str) -> Self {
        self.0.text = format!("`{name}`: {}", self.0.text);
        self
    }

    /// Returns this error with the kind and the text of `other`. It keeps its own error code and build log.
    pub(crate) fn reworded(mut self, other: Self) -> Self {
        self.0.kind = other.0.kind;
        self.0.text = other.0.text;
        self
    }

    pub(crate) fn followed_by(mut self, sentence: &str) -> Self {
        self.0.text = format!("{} {sentence}", self.0.text);
        self
    }

    pub(crate) fn with_line(mut self, line: &str) -> Self {
        self.0.text = format!("{}\n{line}", self.0.text);
        self
    }
}

/// Makes an [`Error`] of a kind from format arguments.
macro_rules! error {
    ($kind:ident, $($text:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($text)*))
    };
}
pub(crate) use error;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
