//! How a session is named in messages and in file names.

use std::fmt;

use suite_records::session_key;

#[derive(Clone, Copy)]
pub struct SessionRef<'a> {
    pub id: &'a str,
    pub occurrence: u32,
}

impl SessionRef<'_> {
    pub fn key(self) -> String {
        session_key(self.id, self.occurrence)
    }
}

impl fmt::Display for SessionRef<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "session {}", self.id.escape_debug())?;
        if self.occurrence > 0 {
            write!(out, " (occurrence {})", self.occurrence)?;
        }
        Ok(())
    }
}
