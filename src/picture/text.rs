//! Fits text to a width without a browser to measure it. The pictures use Arial's metrics, which
//! every system has under some name, so an exported file looks as it did in the page.

#[derive(Clone, Copy, PartialEq)]
pub enum Font {
    Small,
    SmallBold,
    Body,
    Bold,
    Title,
}

impl Font {
    pub fn class(self) -> &'static str {
        match self {
            Font::Small => "f11",
            Font::SmallBold => "f11 bold",
            Font::Body => "f12",
            Font::Bold => "f12 bold",
            Font::Title => "f15 bold",
        }
    }

    /// In pixels, and rather too much than too little.
    pub fn width(self, text: &str) -> i32 {
        let tenths_of_a_pixel_per_em = match self {
            Font::Small => 110,
            Font::SmallBold => 119,
            Font::Body => 120,
            Font::Bold => 130,
            Font::Title => 162,
        };
        let hundredths_of_an_em: i64 = text.chars().map(advance).sum();
        (hundredths_of_an_em * tenths_of_a_pixel_per_em / 1000 + 1).min(1 << 20) as i32
    }

    /// Cuts off the end.
    pub fn fit(self, text: &str, room: i32) -> String {
        if self.width(text) <= room {
            return text.to_owned();
        }
        let ends: Vec<usize> = text.char_indices().map(|it| it.0).collect();
        let room = room - self.width("…");
        let fitting = ends.partition_point(|&end| self.width(&text[..end]) <= room);
        format!("{}…", text[..ends[fitting.saturating_sub(1)]].trim_end())
    }

    /// Cuts out the middle, since generated names differ at their ends.
    pub fn fit_name(self, name: &str, room: i32) -> String {
        if self.width(name) <= room {
            return name.to_owned();
        }
        let tail = name.char_indices().nth_back(4).map_or(0, |it| it.0);
        let (head, tail) = name.split_at(tail);
        self.fit(head, room - self.width(tail)) + tail
    }

    pub fn wrap(self, text: &str, room: i32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines.last_mut() {
                Some(line) if self.width(line) + self.width(word) + 4 <= room => {
                    line.extend([" ", word])
                }
                _ => lines.push(self.fit(word, room)),
            }
        }
        lines
    }
}

fn advance(letter: char) -> i64 {
    match letter {
        'i' | 'j' | 'l' | '\'' => 23,
        ' ' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '/' | '·' => 28,
        'r' | '-' | '(' | ')' | '{' | '}' => 34,
        'c' | 'k' | 's' | 'v' | 'x' | 'y' | 'z' => 51,
        'm' | 'M' | 'W' | '%' => 88,
        'w' | 'A'..='Z' => 71,
        '!'..='~' | '×' | '−' => 57,
        _ => 100,
    }
}
