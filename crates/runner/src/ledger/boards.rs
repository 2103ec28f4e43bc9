//! A table's section for another board, which holds only what differs there.

use client_api::Board;

use super::table::{Entry, Status, Table};

impl Table {
    /// The table as it applies on that board, or on its own.
    pub fn on(&self, board: Option<Board>) -> Self {
        let Some(board) = board.filter(|board| *board != self.board) else { return self.clone() };
        let mut view = Self { board, base: Some(Box::new(self.clone())), ..self.clone() };
        let Some(section) = self.boards.get(&board) else { return view };
        if section.lacks_line.is_some() {
            (view.lacks, view.lacks_line) = (section.lacks.clone(), section.lacks_line);
        }
        if section.habits_line.is_some() {
            (view.habits, view.habits_line) = (section.habits.clone(), section.habits_line);
        }
        if section.has_deviations {
            view.deviations.clone_from(&section.deviations);
        }
        for (id, entry) in &section.findings {
            // With no status of its own it follows the table's, so that a flip stays one word.
            match self.open(id) {
                _ if !section.without_status.contains(id) => {
                    view.findings.insert(id, entry.clone())
                }
                Some(own) => {
                    let reason = entry.reason.clone().or(own.reason.clone());
                    view.findings.insert(id, Entry { reason, ..entry.clone() })
                }
                None => None,
            };
        }
        view
    }

    /// Whether --bless has yet to measure this board.
    pub fn is_new_board(&self) -> bool {
        self.base.as_ref().is_some_and(|base| !base.boards.contains_key(&self.board))
    }

    /// The table's own entry, if this is another board's view, which takes the finding's status from there.
    pub(super) fn inherited(&self, id: &str) -> Option<Option<&Entry>> {
        let base = self.base.as_ref()?;
        let has_own = |section: &Table| {
            section.findings.contains_key(id) && !section.without_status.contains(id)
        };
        (!base.boards.get(&self.board).is_some_and(has_own)).then(|| base.findings.get(id))
    }

    /// What this board's section must say for the finding to be as `now`, if anything.
    pub(super) fn difference(&self, id: &str, now: &Entry) -> Option<toml_edit::Value> {
        let own = self.base.as_ref()?.findings.get(id);
        match own.filter(|own| own.status == now.status) {
            Some(own) if own.lists() == now.lists() => None,
            Some(own) if own.status == Status::Open => {
                Some(now.without_status(now.reason.as_deref().filter(|_| now.reason != own.reason)))
            }
            _ => Some(now.as_finding()),
        }
    }

    /// What the lock file calls it.
    pub(super) fn lock_id(&self) -> String {
        match self.base {
            Some(_) => format!("{} on {}", self.id, self.board.name()),
            None => self.id.clone(),
        }
    }
}
