//! What some lines have in common: how wide they are, and what each column holds.

use super::affix::Affix;
use super::number::{self, Decimal};
use super::reading::{Reading, Separator};
use super::time::{self, DateOrder};

/// What a cell holds, or most cells of a column. Of two that are as common, the later is taken.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    #[default]
    Nothing,
    Text,
    Clocks,
    Dates,
    Numbers,
}

impl Content {
    pub fn of(cell: &str, reading: &Reading) -> Self {
        let orders = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
        match cell {
            _ if reading.lacks_a_value(cell) => Self::Nothing,
            _ if number::is_number(cell) => Self::Numbers,
            _ if orders.into_iter().any(|order| time::date(cell, order).is_some()) => Self::Dates,
            _ if time::clock(cell).is_some() => Self::Clocks,
            _ => Self::Text,
        }
    }

    pub fn is_value(self) -> bool {
        self > Self::Text
    }
}

pub struct Line {
    pub number: u64,
    /// The number of the line after it, since a quoted cell may span several.
    pub next: u64,
    pub texts: Vec<String>,
    pub contents: Vec<Content>,
}

impl Line {
    /// The line without the `#` that starts it.
    pub fn uncommented(mut self) -> Self {
        self.texts[0] = self.texts[0].trim_start_matches(['#', ' ']).into();
        self.drop_cells(usize::from(self.texts[0].is_empty() && self.texts.len() > 1));
        self
    }

    /// Drops a header's label, such as `Data:` or `%`, which stands over no cell of the rows.
    pub fn drop_label(&mut self, width: usize, separator: Separator) {
        let is_mark = |text: &str| separator.is_blank() && !text.contains(char::is_alphanumeric);
        let mut extra = self.texts[..self.filled().saturating_sub(width)].iter();
        let label = extra.rposition(|text| text.ends_with([':', '=']) || is_mark(text));
        self.drop_cells(label.filter(|_| self.values() == 0).map_or(0, |last| last + 1));
    }

    fn drop_cells(&mut self, count: usize) {
        self.texts.drain(..count);
        self.contents.drain(..count);
    }

    /// Its width without the empty cells at its end.
    pub fn filled(&self) -> usize {
        self.texts.iter().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn values(&self) -> usize {
        self.contents.iter().filter(|content| content.is_value()).count()
    }

    /// The places of its words.
    pub fn words(&self) -> impl Iterator<Item = usize> {
        let is_text = |&cell: &usize| self.contents[cell] == Content::Text;
        (0..self.texts.len()).filter(is_text).filter(|&cell| is_word(&self.texts[cell]))
    }
}

/// Whether some text could be a name, as `inf` and the result of a failed formula could not.
pub fn is_word(text: &str) -> bool {
    let is_failure = text.starts_with('#') && text.ends_with(['!', '?']);
    text.contains(char::is_alphabetic) && text.parse::<f64>().is_err() && !is_failure
}

/// What is known of one place in a row.
pub struct Field {
    pub content: Content,
    pub affix: Affix,
    /// These three are learned as the file is read, unless the user gives them.
    pub decimal: Option<Decimal>,
    pub order: Option<DateOrder>,
    pub is_filled: bool,
}

impl Field {
    fn of(rows: &[Line], cell: usize, reading: &Reading) -> Self {
        let holds = |row: &Line| row.contents.get(cell).copied().unwrap_or_default();
        let contents: Vec<_> = rows.iter().map(holds).filter(|&it| it > Content::Nothing).collect();
        let clocks = contents.iter().filter(|&&content| content == Content::Clocks).count();
        let texts = rows.iter().filter(|row| holds(row) == Content::Text);
        let (count, affix) = commonest(texts.filter_map(|row| Affix::of(&row.texts[cell])));
        let affix = if 2 * count > contents.len() { affix } else { Affix::default() };
        let content = match commonest(contents.iter().copied()).1 {
            _ if !affix.is_empty() => Content::Numbers,
            // 10.10.10 passes for a date too.
            Content::Dates if clocks > 1 => Content::Clocks,
            content => content,
        };
        Self {
            content,
            affix,
            decimal: reading.decimal,
            order: reading.date_order,
            is_filled: false,
        }
    }
}

pub struct Shape {
    pub fields: Vec<Field>,
    /// The fewest cells in a whole row.
    pub least: usize,
}

impl Shape {
    pub fn of(rows: &[Line], width: usize, separator: Separator, reading: &Reading) -> Self {
        let fields: Vec<_> = (0..width).map(|cell| Field::of(rows, cell, reading)).collect();
        // A column is optional if many rows stop before it, unless they could lack another.
        let lack = |cell: usize| rows.iter().filter(|row| row.texts.len() <= cell).count();
        let is_usual = |cell| separator.is_blank() || lack(cell) <= 2 + rows.len() / 4;
        let last = (0..width).rfind(|&cell| fields[cell].content.is_value() && is_usual(cell));
        Self { fields, least: last.unwrap_or(0) + 1 }
    }

    /// Each column's label, if any has one.
    pub fn labels(&self) -> Option<Vec<String>> {
        let labels: Vec<String> = self.fields.iter().map(|own| own.affix.label().into()).collect();
        labels.iter().any(|label| !label.is_empty()).then_some(labels)
    }

    /// A line's values and its other texts, in the columns of values.
    pub fn sift<'a>(&self, line: &'a Line, reading: &Reading) -> [Vec<&'a str>; 2] {
        let mut sifted = [Vec::new(), Vec::new()];
        let cells = self.fields.iter().zip(&line.texts);
        for (field, text) in cells.filter(|(field, _)| field.content.is_value()) {
            let content = field.affix.strip(text).map(|bare| Content::of(bare, reading));
            if content != Some(Content::Nothing) && !reading.lacks_a_value(text) {
                sifted[usize::from(!content.is_some_and(Content::is_value))].push(&**text);
            }
        }
        sifted
    }

    /// Whether a line has values, and no word, in the columns of values.
    pub fn is_data(&self, line: &Line, reading: &Reading) -> bool {
        let [values, texts] = self.sift(line, reading);
        !values.is_empty() && !texts.into_iter().any(is_word)
    }
}

/// How often the commonest item occurs, and that item.
pub fn commonest<T: Clone + Default + Ord>(items: impl Iterator<Item = T>) -> (usize, T) {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.chunk_by(T::eq).map(|run| (run.len(), run[0].clone())).max().unwrap_or_default()
}
