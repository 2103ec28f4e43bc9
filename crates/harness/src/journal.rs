//! What a test writes down as it goes, so that it outlives a crash.

use std::cell::{Cell, RefCell};

use conform_sandbox::Journal;
use mock_transport::{Entry, Event, Network};
use serde::{Deserialize, Serialize};

use crate::failure::Failure;
use crate::observation::Path;
use crate::trigger::Triggers;

/// A timeline stops when the journal has this little room, which is kept for the verdicts.
const RESERVE: usize = 12 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    pub(crate) index: usize,
    pub(crate) count: usize,
    pub(crate) label: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    Chose(Choice),
    SettingUp(bool),
    /// This instruction of a scenario is under way.
    Reached(usize),
    /// These are all the triggers so far.
    Met(Triggers),
    Happened(Entry),
    Unexercised(String),
    Failed(Failure),
    /// The same, and the process ends.
    Aborted(Failure),
    /// Ends a point. One that lacks it did not come to its end.
    Finished,
    /// The journal is filling up, so this point is left to the next process.
    Deferred(Path),
}

/// The point under way, as its test sees it.
pub(crate) struct Progress {
    pub journal: Journal,
    path: Path,
    pub choices: RefCell<Vec<Choice>>,
    setting_up: Cell<bool>,
}

impl Progress {
    pub fn new(journal: Journal, path: Path) -> Self {
        Self { journal, path, choices: RefCell::default(), setting_up: Cell::default() }
    }

    pub fn record_timeline(&self, network: &Network) {
        let (journal, mut is_cut) = (self.journal, false);
        network.forward_entries(move |entry| {
            if journal.room() > RESERVE {
                journal.append(&Record::Happened(entry));
            } else if !std::mem::replace(&mut is_cut, true) {
                let event = Event::Note("not shown: the rest of this timeline".into());
                journal.append(&Record::Happened(Entry { event, ..entry }));
            }
        });
    }

    /// This point's own of `count` items. `take` gives the item at an index, and its label.
    pub fn choose<T>(&self, count: usize, take: impl FnOnce(usize) -> (T, String)) -> T {
        let mut choices = self.choices.borrow_mut();
        let index = self.path.get(choices.len()).copied().unwrap_or(0);
        let (item, label) = take(index);
        let choice = Choice { index, count, label };
        self.journal.append(&Record::Chose(choice.clone()));
        choices.push(choice);
        item
    }

    /// Says whether set-up was under way before.
    pub fn set_up(&self, under_way: bool) -> bool {
        self.journal.append(&Record::SettingUp(under_way));
        self.setting_up.replace(under_way)
    }
}
