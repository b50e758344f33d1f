/// The message of a compile error, if there is one.
pub type Diagnostic = Option<Message>;

/// Text built during constant evaluation, where `format!` does not work.
#[derive(Clone, Copy)]
pub struct Message {
    bytes: [u8; 512],
    len: usize,
}

impl Message {
    pub(super) const fn new(text: &str) -> Self {
        Self { bytes: [0; 512], len: 0 }.and(text)
    }

    /// Appends `text`, if there is room for all of it.
    pub(super) const fn and(mut self, text: &str) -> Self {
        let (_, free) = self.bytes.split_at_mut(self.len);
        if let Some((room, _)) = free.split_at_mut_checked(text.len()) {
            room.copy_from_slice(text.as_bytes());
            self.len += text.len();
        }
        self
    }

    pub(super) const fn number(mut self, number: u128) -> Self {
        if number >= 10 {
            self = self.number(number / 10);
        }
        self.and(((b'0' + (number % 10) as u8) as char).encode_utf8(&mut [0]))
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}
