//! Error messages that constants can build, where `format!` does not work.

use super::{Form, Shape};

/// The most bytes that a [`Message`] holds.
const CAPACITY: usize = 4096;

/// A string of at most `CAPACITY` bytes. A piece that does not fit is left out.
#[derive(Clone, Copy)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Message {
    pub(super) const fn new() -> Self {
        Self {
            bytes: [0; CAPACITY],
            len: 0,
        }
    }

    pub const fn as_str(&self) -> &str {
        match std::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

    /// Appends `text`, unless it does not fit.
    pub(super) const fn text(&mut self, text: &str) -> &mut Self {
        if text.len() <= CAPACITY - self.len {
            let free = self.bytes.split_at_mut(self.len).1;
            let place = free.split_at_mut(text.len()).0;
            place.copy_from_slice(text.as_bytes());
            self.len += text.len();
        }
        self
    }

    /// Appends `text` in backticks.
    pub(super) const fn code(&mut self, text: &str) -> &mut Self {
        self.text("`").text(text).text("`")
    }

    /// Appends `number` in decimal.
    pub(super) const fn number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.text("0123456789".split_at(number % 10).1.split_at(1).0)
    }

    /// Appends a size, such as "1 byte" or "4 bytes".
    pub(super) const fn bytes(&mut self, count: usize) -> &mut Self {
        self.number(count)
            .text(if count == 1 { " byte" } else { " bytes" })
    }

    /// Appends a type as OpenCL C spells it, in backticks.
    pub(super) const fn device_type(&mut self, shape: &Shape) -> &mut Self {
        let mut element = shape.element();
        self.text("`");
        match (element.form, element.plain_form()) {
            (Form::Spelled(spelling, _), _) => self.text(spelling),
            (_, Form::Scalar(scalar)) => self.text(scalar.name()),
            (_, Form::Vector(scalar, lanes)) => self.text(scalar.name()).number(lanes as usize),
            (_, Form::Record(record)) => self.text(record.name),
            _ => self.text("void"),
        };
        element = shape;
        while let Form::Array(inner, len) = element.plain_form() {
            self.text("[").number(len).text("]");
            element = inner;
        }
        self.text("`")
    }

    /// Appends a type as Rust spells it, in backticks.
    pub(super) const fn host_type(&mut self, shape: &Shape) -> &mut Self {
        self.text("`").bare_host_type(shape).text("`")
    }

    /// Appends a type as Rust spells it, without backticks.
    const fn bare_host_type(&mut self, shape: &Shape) -> &mut Self {
        match shape.plain_form() {
            Form::Scalar(scalar) => self.text(scalar.host_name()),
            Form::Vector(scalar, lanes) => {
                let start = self.len;
                self.text(scalar.name());
                if start < self.len {
                    self.bytes[start].make_ascii_uppercase();
                }
                self.number(lanes as usize)
            }
            Form::Array(element, len) => {
                self.text("[").bare_host_type(element);
                self.text("; ").number(len).text("]")
            }
            Form::Record(record) => self.text(record.name),
            _ => self.text("u8"),
        }
    }
}
