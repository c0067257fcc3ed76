//! The words of the language, and a cursor that takes them one at a time.

use nom::branch::alt;
use nom::bytes::complete::take_while;
use nom::character::complete::{char, digit1, satisfy};
use nom::combinator::{opt, recognize};
use nom::{IResult, Parser};

use super::decimal::nearest_f64;
use super::{Cause, Span, SyntaxError};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Number(&'a str),
    Name(&'a str),
    Symbol(char),
    End,
}

/// Skips space, line breaks, comments, and the byte-order mark that some editors start a file with.
fn after_blanks(text: &str) -> &str {
    let mut in_comment = false;
    text.trim_start_matches(|c: char| {
        in_comment = c == '#' || in_comment && c != '\n' && c != '\r';
        in_comment || c.is_whitespace() || c == '\u{feff}'
    })
}

// Numbers and names are ASCII, and nom takes far less flash for bytes than for characters.
type Bytes<'a> = IResult<&'a [u8], &'a [u8], ()>;

fn number(text: &[u8]) -> Bytes<'_> {
    // Not `digit0`: in nom 8.0, `recognize` drops what it matches at the very end of the text.
    let digits =
        alt((recognize((digit1, opt((char('.'), opt(digit1))))), recognize((char('.'), digit1))));
    let (mark, sign) = (satisfy(|c| c == 'e' || c == 'E'), satisfy(|c| c == '+' || c == '-'));
    recognize((digits, opt((mark, opt(sign), digit1)))).parse(text)
}

fn name(text: &[u8]) -> Bytes<'_> {
    let rest = take_while(|c: u8| c.is_ascii_alphanumeric() || c == b'_');
    recognize((satisfy(|c| c.is_ascii_alphabetic()), rest)).parse(text)
}

/// The token that some text starts with, and its length.
fn token(text: &str) -> Option<(Token<'_>, usize)> {
    if let Ok((_, found)) = number(text.as_bytes()) {
        Some((Token::Number(text.get(..found.len())?), found.len()))
    } else if let Ok((_, found)) = name(text.as_bytes()) {
        Some((Token::Name(text.get(..found.len())?), found.len()))
    } else {
        text.chars().next().map(|symbol| (Token::Symbol(symbol), symbol.len_utf8()))
    }
}

/// There is a mistake, and the [`Cursor`] has it. Passing the error itself up takes far more code.
pub struct Failed;

pub type Parsed<T = ()> = Result<T, Failed>;

/// The text, and the next token in it.
pub struct Cursor<'a> {
    text: &'a str,
    pub token: Token<'a>,
    /// Where that token is.
    pub span: Span,
    /// Where the token before it ended.
    taken: u32,
    pub mistake: Option<SyntaxError>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor =
            Self { text, token: Token::End, span: Span::default(), taken: 0, mistake: None };
        cursor.advance();
        cursor
    }

    #[inline(never)]
    pub fn advance(&mut self) {
        self.taken = self.span.end;
        let rest = self.text.get(self.taken as usize..).unwrap_or_default();
        let rest = after_blanks(rest);
        let start = (self.text.len() - rest.len()) as u32;
        (self.token, self.span) = match token(rest) {
            Some((token, len)) => (token, Span { start, end: start + len as u32 }),
            None => (Token::End, Span { start: self.taken, end: self.taken }),
        };
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: u32) -> Span {
        Span { start, end: self.taken }
    }

    /// Takes this symbol if it is next.
    pub fn take(&mut self, symbol: char) -> bool {
        let found = self.token == Token::Symbol(symbol);
        if found {
            self.advance();
        }
        found
    }

    /// Whether this word is next, in any case.
    pub fn at_word(&self, word: &str) -> bool {
        matches!(self.token, Token::Name(name) if name.eq_ignore_ascii_case(word))
    }

    /// Takes a symbol that must be next.
    pub fn expect(&mut self, symbol: char, wanted: &'static str) -> Parsed {
        self.take(symbol).ok_or_else(|| self.unexpected(wanted))
    }

    /// After an item of a list, takes a comma, the closing symbol or both. True if it closed.
    pub fn close(&mut self, symbol: char, wanted: &'static str) -> Parsed<bool> {
        if self.take(',') {
            Ok(self.take(symbol))
        } else {
            self.expect(symbol, wanted).map(|()| true)
        }
    }

    /// Takes a number that must be next.
    #[inline(never)]
    pub fn number(&mut self) -> Parsed<f64> {
        let Token::Number(digits) = self.token else { return Err(self.unexpected("a number")) };
        let value = nearest_f64(digits).ok_or_else(|| self.fail(Cause::NumberOutOfRange))?;
        self.advance();
        Ok(value)
    }

    /// Takes a whole number in a range.
    pub fn whole_number(&mut self, min: u32, max: u32) -> Parsed<u32> {
        let span = self.span;
        if let Token::Number(_) = self.token {
            let value = self.number()?;
            let whole = value as u32;
            if f64::from(whole) == value && (min..=max).contains(&whole) {
                return Ok(whole);
            }
        }
        Err(self.fail_at(span, Cause::NotWhole { min, max }))
    }

    /// Fails at a next token that is not what was `wanted`.
    pub fn unexpected(&mut self, wanted: &'static str) -> Failed {
        self.fail(match self.token {
            Token::Symbol('-' | '−') => Cause::Minus,
            Token::Symbol('/') => Cause::Division,
            _ => Cause::Expected(wanted),
        })
    }

    /// Fails at the next token.
    pub fn fail(&mut self, cause: Cause) -> Failed {
        self.fail_at(self.span, cause)
    }

    /// Fails from `start` to the end of the last token taken.
    pub fn fail_since(&mut self, start: u32, cause: Cause) -> Failed {
        self.fail_at(self.since(start), cause)
    }

    pub fn fail_at(&mut self, span: Span, cause: Cause) -> Failed {
        self.mistake = Some(cause.at(span));
        Failed
    }
}

#[test]
fn whitespace_is_unicodes() {
    assert!((char::MIN..=char::MAX).all(|c| c.is_whitespace() == c.is_whitespace()));
}
