//! Finds where a statement may end, without parsing it: for waiting and for recovering.
//!
//! A scan can stop at any byte and go on later, so it looks at each byte once however the input is cut.

/// A byte that no token or block comment reaches across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The end of a line.
    Line,
    /// A full stop that cannot be a decimal point, and whether it directly follows `)`.
    Dot { closing: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Within {
    Code,
    Quote(u8),
    Escape(u8),
    LineComment,
    BlockComment,
}

/// A scan in progress.
#[derive(Clone, Copy, Debug)]
pub struct Scanner {
    /// The offset of the next byte.
    pub at: usize,
    within: Within,
    previous: u8,
}

impl Scanner {
    /// Starts at a token. `closing` tells whether `)` comes directly before it.
    pub fn new(at: usize, closing: bool) -> Self {
        Self { at, within: Within::Code, previous: if closing { b')' } else { b' ' } }
    }

    /// Moves past the next stop, or to the end of `text` if there is none.
    pub fn next(&mut self, text: &[u8]) -> Option<Stop> {
        use Within::*;
        while let Some(&byte) = text.get(self.at) {
            self.at += 1;
            let previous = std::mem::replace(&mut self.previous, byte);
            self.within = match (self.within, byte) {
                (BlockComment, b'/') if previous == b'*' => self.turn(Code),
                (BlockComment, _) => BlockComment,
                (_, b'\n' | b'\r') => {
                    self.within = Code;
                    return Some(Stop::Line);
                }
                (Code, b'.') if !previous.is_ascii_digit() => {
                    return Some(Stop::Dot { closing: previous == b')' });
                }
                (Code, b'*') if previous == b'/' => self.turn(BlockComment),
                (Code, b'%' | b'#') => LineComment,
                (Code, b'\'' | b'"') => Quote(byte),
                (Quote(quote), b'\\') => Escape(quote),
                (Quote(quote), _) if byte == quote => Code,
                (Escape(quote), _) => Quote(quote),
                (within, _) => within,
            };
        }
        None
    }

    /// Enters or leaves a block comment, by a byte that must not also begin the opposite mark.
    fn turn(&mut self, within: Within) -> Within {
        self.previous = b' ';
        within
    }
}
