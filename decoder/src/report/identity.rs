//! What tells a row from the others, in any run.

use super::{Part, RunId};
use crate::{decode, text};
use rangekeeper_core::frame::records::space;
use rangekeeper_core::model::row_kind;
use serde::{Serialize, Serializer};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Identity {
    #[serde(flatten)]
    pub part: Part,
    pub kind: Kind,
    pub domain: Name,
    pub category: Name,
    pub name: Name,
    pub cut: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    PushPop,
    StartEnd,
    Overflow,
    Mark,
    Counter,
    Kernel,
    Graph,
    Copy,
    Span,
    Trigger,
    /// No row of a run: the way of an input through several.
    Chain,
    /// The row's description is not in the log.
    Unknown,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    Known(Vec<u8>),
    /// The text is not in the log. An id means nothing outside its run, so these never merge.
    Missing {
        what: &'static str,
        id: u16,
        run: RunId,
    },
}

impl Kind {
    /// As JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::PushPop => "push_pop",
            Self::StartEnd => "start_end",
            Self::Overflow => "overflow",
            Self::Mark => "mark",
            Self::Counter => "counter",
            Self::Kernel => "kernel",
            Self::Graph => "graph",
            Self::Copy => "copy",
            Self::Span => "span",
            Self::Trigger => "trigger",
            Self::Chain => "chain",
            Self::Unknown => "unknown",
        }
    }

    pub fn is_gpu_work(self) -> bool {
        matches!(self, Self::Kernel | Self::Graph | Self::Copy | Self::Span)
    }

    pub fn is_instant(self) -> bool {
        matches!(self, Self::Mark | Self::Counter | Self::Trigger)
    }
}

impl Identity {
    /// The identity of a row, unless it is of a kind that a later version added.
    pub fn new(run: &decode::Run, id: u16) -> Option<Self> {
        let known = run.rows.get(id).and_then(|row| row.description);
        let kind = match known.map(|row| row.kind) {
            None => Kind::Unknown,
            Some(row_kind::PUSH_POP) => Kind::PushPop,
            Some(row_kind::START_END) => Kind::StartEnd,
            Some(row_kind::OVERFLOW) => Kind::Overflow,
            Some(row_kind::MARK) => Kind::Mark,
            Some(row_kind::COUNTER) => Kind::Counter,
            Some(row_kind::KERNEL) => Kind::Kernel,
            Some(row_kind::GRAPH) => Kind::Graph,
            Some(row_kind::COPY) => Kind::Copy,
            Some(row_kind::GPU_SPAN) => Kind::Span,
            Some(row_kind::TRIGGER) => Kind::Trigger,
            Some(_) => return None,
        };
        let (domain, category) = known.map_or((0, 0), |row| (row.domain, row.category));
        Some(Self {
            part: Part::default(),
            kind,
            domain: Name::optional(run, "domain", space::DOMAIN, domain),
            category: Name::optional(run, "category", space::STRING, category),
            name: Name::of_row(run, id),
            cut: run.texts.get(space::ROW, id).is_some_and(|text| text.cut),
        })
    }

    /// For a row that is shown whatever its kind.
    pub fn of_any(run: &decode::Run, id: u16) -> Self {
        Self::new(run, id).unwrap_or_else(|| Self {
            part: Part::default(),
            kind: Kind::Unknown,
            domain: Name::EMPTY,
            category: Name::EMPTY,
            name: Name::of_row(run, id),
            cut: false,
        })
    }

    /// That of the report's row that it goes into.
    pub(super) fn merged(self, part: &Part, merge_categories: bool) -> Self {
        let category = if merge_categories { Name::EMPTY } else { self.category };
        Self { part: part.clone(), category, ..self }
    }

    /// Periods and streaks go by this: across categories, and across the kinds of the CPU.
    pub fn whole_name(&self) -> (&Part, Option<Kind>, &Name, &Name) {
        (&self.part, Some(self.kind).filter(|kind| kind.is_gpu_work()), &self.domain, &self.name)
    }

    /// What stands for some rows of one name: the first, without what they differ in.
    pub fn of_all<'a>(first: &Self, others: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut id = first.clone();
        for other in others.into_iter().filter(|it| it.kind.is_instant() == first.kind.is_instant())
        {
            id.kind = id.kind.min(other.kind);
            if other.category != id.category {
                id.category = Name::EMPTY;
            }
        }
        id
    }

    /// Whether the log holds the description and all the names.
    pub fn is_whole(&self) -> bool {
        let names = [&self.domain, &self.category, &self.name];
        self.kind != Kind::Unknown && names.iter().all(|name| matches!(name, Name::Known(_)))
    }
}

impl Name {
    pub const EMPTY: Self = Self::Known(Vec::new());

    pub fn of_row(run: &decode::Run, id: u16) -> Self {
        let folded = run.folds().get(id).map(|fold| Self::Known(fold.name.clone()));
        folded.unwrap_or_else(|| Self::find(run, "row", space::ROW, id))
    }

    /// Id 0 stands for no text.
    pub fn optional(run: &decode::Run, what: &'static str, space: u8, id: u16) -> Self {
        if id == 0 { Self::EMPTY } else { Self::find(run, what, space, id) }
    }

    fn find(run: &decode::Run, what: &'static str, space: u8, id: u16) -> Self {
        match run.texts.get(space, id) {
            Some(text) => Self::Known(text.bytes.clone()),
            None => Self::Missing { what, id, run: RunId(run.id) },
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::EMPTY
    }

    /// The name exactly as the program gave it.
    pub fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Known(bytes) => bytes.clone(),
            Self::Missing { what, id, .. } => format!("({what} {id})").into_bytes(),
        }
    }

    pub fn text(&self) -> String {
        text::from_bytes(&self.bytes())
    }

    pub fn printable(&self) -> String {
        text::printable(&self.text())
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text())
    }
}
