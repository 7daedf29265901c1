use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::outline::line_at;

/// How a file's text was turned into bytes, so that a save can do the same.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Encoding {
    /// What the byte-order mark names. A file with none is UTF-8.
    marked: Option<&'static encoding_rs::Encoding>,
    crlf: bool,
}

impl Encoding {
    /// The text's lines end in `\n` alone, so a string that spans lines reads the same anywhere.
    pub fn decode(bytes: &[u8]) -> Result<(String, Self), String> {
        let (text, used, malformed) = UTF_8.decode(bytes);
        if malformed {
            let line = line_at(&text, text.find('\u{FFFD}').unwrap_or_default());
            let name = used.name();
            return Err(format!("line {line} is not {name}; save the file as UTF-8"));
        }
        let encoding = Self {
            marked: encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
            crlf: 2 * text.matches("\r\n").count() > text.matches('\n').count(),
        };
        Ok((text.replace("\r\n", "\n"), encoding))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = self.marked.map_or("", |_| "\u{FEFF}");
        let text = mark.to_owned() + &text.replace('\n', if self.crlf { "\r\n" } else { "\n" });
        if self.marked == Some(UTF_16LE) {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.marked == Some(UTF_16BE) {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into_bytes()
        }
    }
}
