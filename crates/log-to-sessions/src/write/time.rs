//! Times as RFC 3339 in UTC, without a calendar computation for each.

use anyhow::Result;
use jiff::Timestamp;

const MICROS_A_SECOND: i64 = 1_000_000;
const SECONDS_A_DAY: i64 = 86_400;

#[derive(Default)]
pub struct TimeWriter {
    day: Option<i64>,
    /// Such as `2025-03-10T00:00:00`.
    text: [u8; 19],
}

impl TimeWriter {
    /// Writes milliseconds or microseconds only if there are any.
    #[inline]
    pub fn append(&mut self, micros: i64, out: &mut Vec<u8>) -> Result<()> {
        let seconds = micros.div_euclid(MICROS_A_SECOND);
        let day = seconds.div_euclid(SECONDS_A_DAY);
        if self.day != Some(day) {
            self.set_day(day)?;
        }
        let second = (seconds - day * SECONDS_A_DAY) as u32;
        let start = out.len();
        out.extend_from_slice(&self.text);
        let text = &mut out[start..start + 19];
        for (at, number) in [
            (11, second / 3600),
            (14, second / 60 % 60),
            (17, second % 60),
        ] {
            text[at] = b'0' + (number / 10) as u8;
            text[at + 1] = b'0' + (number % 10) as u8;
        }
        let fraction = (micros - seconds * MICROS_A_SECOND) as u32;
        if fraction != 0 {
            let digits =
                [100_000, 10_000, 1000, 100, 10, 1].map(|unit| b'0' + (fraction / unit % 10) as u8);
            out.push(b'.');
            out.extend_from_slice(&digits[..if fraction.is_multiple_of(1000) { 3 } else { 6 }]);
        }
        out.push(b'Z');
        Ok(())
    }

    #[cold]
    fn set_day(&mut self, day: i64) -> Result<()> {
        let midnight = Timestamp::from_second(day * SECONDS_A_DAY)?.to_string();
        anyhow::ensure!(
            midnight.len() == self.text.len() + 1,
            "a request is dated {midnight}"
        );
        self.text
            .copy_from_slice(&midnight.as_bytes()[..midnight.len() - 1]);
        self.day = Some(day);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_come_out_as_they_were_parsed() {
        let mut writer = TimeWriter::default();
        for time in [
            "2024-02-29T23:59:59Z",
            "2024-03-01T00:00:00.250Z",
            "1969-12-31T01:02:03.000001Z",
        ] {
            let mut text = Vec::new();
            writer
                .append(
                    time.parse::<Timestamp>().unwrap().as_microsecond(),
                    &mut text,
                )
                .unwrap();
            assert_eq!(text, time.as_bytes());
        }
    }
}
