//! A finished profile, as a table and as a trace.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// What a device did during [`Device::profile`](crate::Device::profile). It prints as a table.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let (_, profile) = queue.device().profile(|| queue.zeros::<u8>(1000))?;
/// assert!(profile.to_string().contains("fill"));
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone)]
pub struct Profile {
    device: String,
    entries: Vec<ProfileEntry>,
    spans: Vec<Span>,
}

/// The total for one kernel, or one kind of transfer. [`Profile::entries`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileEntry {
    /// The kernel's name, or `read`, `write`, `copy`, `fill`, `map` or `unmap`. The copies of a view that a
    /// kernel cannot point at are named after its parameter, as in ``copy of the view `x` for `axpy` ``.
    pub name: String,
    /// How often the kernel or the transfer ran.
    pub count: u64,
    /// The device's time for all of those runs together.
    pub time: Duration,
    /// The bytes that the transfers moved, or `None` for a kernel.
    pub bytes: Option<u64>,
}

/// One command of a profile, with the time at which it ran.
#[derive(Clone)]
pub(super) struct Span {
    pub name: Arc<str>,
    pub bytes: Option<usize>,
    /// Whether the command continues the one before, so that the two count as one.
    pub is_part: bool,
    pub queue: usize,
    /// The command's start and end, in nanoseconds of the device's clock.
    pub times: Range<u64>,
}

impl Profile {
    pub(super) fn new(device: String, mut entries: Vec<ProfileEntry>, spans: Vec<Span>) -> Self {
        entries.sort_by_key(|entry| Reverse(entry.time));
        Self {
            device,
            entries,
            spans,
        }
    }

    /// Returns the rows of the table, with the longest time first.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let (_, profile) = queue.device().profile(|| queue.zeros::<u8>(1000))?;
    /// let fills = &profile.entries()[0];
    /// assert_eq!((&*fills.name, fills.count, fills.bytes), ("fill", 1, Some(1000)));
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn entries(&self) -> &[ProfileEntry] {
        &self.entries
    }

    /// Returns each command at its time, with a track for each queue, as JSON in Chrome's trace event format.
    /// Save it to a file, and open that in Perfetto or `chrome://tracing`.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let (_, profile) = queue.device().profile(|| queue.zeros::<u8>(1000))?;
    /// assert!(profile.to_chrome_trace().contains(r#""name":"fill""#));
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn to_chrome_trace(&self) -> String {
        let title = |kind, queue, name: &str| {
            let name = name.replace(|c: char| c.is_control() || c == '"' || c == '\\', " ");
            format!(
                r#"{{"ph":"M","name":"{kind}_name","pid":1,"tid":{queue},"args":{{"name":"{name}"}}}}"#
            )
        };
        let queues = BTreeSet::from_iter(self.spans.iter().map(|span| span.queue));
        let tracks = queues
            .iter()
            .map(|&queue| title("thread", queue, &format!("queue {queue}")));
        let first = self.spans.iter().map(|span| span.times.start).min();
        let commands = self.spans.iter().map(|span| {
            let Span { name, queue, times, .. } = span;
            let [start, length] = [times.start - first.unwrap_or(0), times.end - times.start]
                .map(|nanoseconds| nanoseconds as f64 / 1e3);
            let details = match span.bytes {
                Some(bytes) => format!(r#""cat":"transfer","args":{{"bytes":{bytes}}}"#),
                None => r#""cat":"kernel""#.into(),
            };
            format!(r#"{{"ph":"X","name":"{name}","pid":1,"tid":{queue},"ts":{start},"dur":{length},{details}}}"#)
        });
        let events = [title("process", 0, &self.device)]
            .into_iter()
            .chain(tracks)
            .chain(commands);
        format!(
            "{{\"traceEvents\":[\n{}\n]}}\n",
            Vec::from_iter(events).join(",\n")
        )
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HEADING: &str = "kernel or transfer";
        let names = self.entries.iter().map(|entry| entry.name.chars().count());
        let width = names.fold(HEADING.len(), usize::max);
        write!(
            f,
            "{HEADING:width$}    count  device time     average       rate"
        )?;
        for ProfileEntry {
            name,
            count,
            time,
            bytes,
        } in &self.entries
        {
            let average = time.div_f64((*count).max(1) as f64);
            write!(
                f,
                "\n{name:width$} {count:8} {time:>12.2?} {average:>11.2?}"
            )?;
            if let Some(bytes @ 1..) = bytes.filter(|_| !time.is_zero()) {
                write!(f, " {:5.1} GB/s", bytes as f64 / time.as_nanos() as f64)?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Profile");
        fields
            .field("entries", &self.entries)
            .finish_non_exhaustive()
    }
}
