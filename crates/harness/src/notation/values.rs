//! Numbers, times and text.

use client_api::Arg;
use mock_transport::Millis;
use mock_transport::notation::abc;

use super::error::Result;
use super::limits::LONGEST_SPAN;
use super::reader::Reader;

const UNITS: [(&str, Millis); 4] = [("ms", 1), ("s", 1000), ("min", 60_000), ("h", 3_600_000)];

impl Reader<'_> {
    /// In decimal, or in hex after `0x`.
    pub fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = self.clone();
        let sign = if self.eat("-") { -1 } else { 1 };
        let radix = if self.eat("0x") { 16 } else { 10 };
        let digits = self.take_while(char::is_alphanumeric);
        if digits.is_empty()
            || !digits.chars().all(|digit| digit.is_digit(radix))
            || self.rest.starts_with(['.', ','])
        {
            return start.expected("a whole number");
        }
        let value = i128::from_str_radix(digits, radix).ok();
        let value = value.and_then(|value| T::try_from(sign * value).ok());
        value.map_or_else(|| start.expected("a number within this argument's range"), Ok)
    }

    pub fn boolean(&mut self) -> Result<bool> {
        self.choice("truth value", [("true", true), ("false", false)])
    }

    /// `15s`, `1.5 s` or `250ms`.
    pub fn span(&mut self) -> Result<Millis> {
        let start = self.clone();
        let number = self.take_while(|letter| letter.is_ascii_digit() || letter == '.');
        let Ok(number) = number.parse::<f64>() else {
            return start.expected("a time, such as 250ms or 15s");
        };
        let unit = UNITS.into_iter().find(|(name, _)| self.eat_word(name));
        let Some(scale) = unit.map(|(_, scale)| scale).or((number == 0.0).then_some(1)) else {
            return self.expected("a unit of time (ms, s, min or h)");
        };
        let time = number * scale as f64;
        if time > LONGEST_SPAN as f64 {
            return start.fail("a time may be at most 60 days");
        }
        if (time - time.round()).abs() > 1e-4 {
            return start.fail("time moves in whole milliseconds");
        }
        Ok(time.round() as Millis)
    }

    fn wrapped(&mut self) -> Result<Vec<u8>> {
        let text = self.text()?;
        self.expect(")").map(|_| text)
    }

    pub fn argument(&mut self) -> Result<Arg> {
        if self.eat_word("null") {
            Ok(Arg::Null)
        } else if self.eat("F(") {
            self.wrapped().map(Arg::Flash)
        } else if self.eat("String(") {
            self.wrapped().map(Arg::String)
        } else if !self.eat("$") {
            self.text().map(Arg::Bytes)
        } else if self.name("argument of the callback", &["topic", "payload"])? == "topic" {
            Ok(Arg::Topic)
        } else {
            Ok(Arg::Payload)
        }
    }

    /// `"a/b\x00"+abc(300)+"z"*64`.
    pub fn text(&mut self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            let Some(piece) = self.piece()? else {
                return self.expected("text in straight quotes, such as \"a/b\"");
            };
            text.extend(self.repeated(piece)?);
            if !self.eat("+") {
                return Ok(text);
            }
        }
    }

    /// A quoted string or `abc(N)`, if one comes next.
    pub fn piece(&mut self) -> Result<Option<Vec<u8>>> {
        if !self.eat("abc(") {
            return self.string();
        }
        let length = self.number()?;
        self.expect(")")?.spend(length)?;
        Ok(Some(abc(length).into_bytes()))
    }

    /// The items as often as a `*N` after them says. They are already accounted for once.
    pub fn repeated<T: Copy>(&mut self, items: Vec<T>) -> Result<Vec<T>> {
        if !self.eat("*") {
            return Ok(items);
        }
        let times: usize = self.number()?;
        self.spend(items.len().saturating_mul(times.saturating_sub(1)))?;
        Ok(items.repeat(times))
    }

    fn string(&mut self) -> Result<Option<Vec<u8>>> {
        let start = self.clone();
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        while !self.rest.starts_with(quote) {
            match self.rest.chars().next() {
                None => return start.fail("this text has no closing quote"),
                Some('\\') => bytes.push(self.escape()?),
                Some(letter) => {
                    let (taken, rest) = self.rest.split_at(letter.len_utf8());
                    bytes.extend(taken.bytes());
                    self.rest = rest;
                }
            }
        }
        self.rest = &self.rest[1..];
        self.spend(bytes.len())?;
        Ok(Some(bytes))
    }

    fn escape(&mut self) -> Result<u8> {
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        let (byte, length) = match &self.rest.as_bytes()[1..] {
            [b'x' | b'X', high, low, ..] => {
                (digit(high).zip(digit(low)).map(|(high, low)| (high << 4 | low) as u8), 4)
            }
            [b'n', ..] => (Some(b'\n'), 2),
            [b'r', ..] => (Some(b'\r'), 2),
            [b't', ..] => (Some(b'\t'), 2),
            [plain @ (b'\\' | b'"' | b'\''), ..] => (Some(*plain), 2),
            _ => (None, 0),
        };
        let Some(byte) = byte else {
            return self.expected(r#"one of the escapes \xNN, \n, \r, \t, \\, \" and \'"#);
        };
        self.rest = &self.rest[length..];
        Ok(byte)
    }
}
