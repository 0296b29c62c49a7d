//! The SQL that differs between the databases. Arguments here are SQL text, never data.

use crate::rules::filter::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    MySql,
    Postgres,
    Sqlite,
}

impl Dialect {
    /// Opens a transaction in which a read after a lock sees what the lock's last holder committed.
    pub fn begin(self) -> &'static str {
        match self {
            Self::MySql => "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN",
            Self::Postgres => "BEGIN ISOLATION LEVEL READ COMMITTED",
            Self::Sqlite => "BEGIN IMMEDIATE",
        }
    }

    /// Locks the rows selected. A SQLite transaction already holds the whole database.
    pub fn for_update(self) -> Option<&'static str> {
        (self != Self::Sqlite).then_some(" FOR UPDATE")
    }

    /// Shares the rows selected with other readers, and makes [`for_update`](Self::for_update) wait.
    pub fn for_share(self) -> &'static str {
        match self {
            Self::MySql => " LOCK IN SHARE MODE",
            Self::Postgres => " FOR KEY SHARE",
            Self::Sqlite => "",
        }
    }

    /// Keeps a used id from failing an insert where that would spoil the transaction.
    pub fn skip_used_id(self) -> &'static str {
        if self == Self::Postgres { " ON CONFLICT DO NOTHING" } else { "" }
    }

    /// Joins the task `t` to its actor rows `a`. Until it has analysed the tables, Postgres would
    /// scan all actors for a plain join; the fenced subquery keeps it on the index.
    pub fn join_actors(self) -> &'static str {
        match self {
            Self::Postgres => {
                "LEFT JOIN LATERAL (SELECT id, actor_id FROM wf_process_task_actor \
                 WHERE process_task_id = t.id OFFSET 0) a ON TRUE"
            }
            Self::MySql | Self::Sqlite => {
                "LEFT JOIN wf_process_task_actor a ON a.process_task_id = t.id"
            }
        }
    }

    /// `text`, compared and ordered by its bytes.
    pub fn exact(self, text: &str) -> String {
        match self {
            Self::MySql => format!("CAST({text} AS BINARY)"),
            Self::Postgres => format!("({text} COLLATE \"C\")"),
            Self::Sqlite => format!("({text} COLLATE BINARY)"),
        }
    }

    /// Whether plain equality ignores case, accents or padding under the default collation.
    pub fn has_loose_equality(self) -> bool {
        self == Self::MySql
    }

    /// `time`, compared as a time. SQLite holds text, in which one moment has several spellings.
    pub fn instant(self, time: &str) -> String {
        match self {
            Self::Sqlite => format!("strftime('%Y-%m-%d %H:%M:%f', {time})"),
            Self::MySql | Self::Postgres => time.to_owned(),
        }
    }

    pub fn integer(self, value: &str) -> String {
        format!("CAST({value} AS {})", if self == Self::MySql { "SIGNED" } else { "BIGINT" })
    }

    pub fn text(self, value: &str) -> String {
        format!("CAST({value} AS {})", if self == Self::MySql { "CHAR" } else { "TEXT" })
    }

    /// The integer that a column [hydrates](crate::rules::enabled::hydrate) to, or else NULL.
    pub fn flag(self, column: &str) -> String {
        let text = self.text(column);
        let number = self.integer(&text);
        let is_canonical = match self {
            Self::Postgres => format!("{text} ~ '^(0|-{{0,1}}[1-9][0-9]{{0,17}})$'"),
            Self::MySql | Self::Sqlite => {
                format!("{} = {}", self.exact(&self.text(&number)), self.exact(&text))
            }
        };
        format!("(CASE WHEN {is_canonical} THEN {number} END)")
    }

    /// `time` as `yyyy-MM-dd HH:mm:ss`.
    pub fn second_text(self, time: &str) -> String {
        self.format_time(time, ["%i:%s", "MI:SS", "%M:%S"])
    }

    /// `time` as `yyyy-MM-dd HH:00:00`.
    pub fn hour_text(self, time: &str) -> String {
        self.format_time(time, ["00:00"; 3])
    }

    fn format_time(self, time: &str, [mysql, postgres, sqlite]: [&str; 3]) -> String {
        match self {
            Self::MySql => format!("DATE_FORMAT({time}, '%Y-%m-%d %H:{mysql}')"),
            Self::Postgres => format!("to_char({time}, 'YYYY-MM-DD HH24:{postgres}')"),
            Self::Sqlite => format!("strftime('%Y-%m-%d %H:{sqlite}', {time})"),
        }
    }

    /// The whole seconds between two times, cut towards zero.
    pub fn seconds_between(self, from: &str, to: &str) -> String {
        match self {
            Self::MySql => format!("TIMESTAMPDIFF(SECOND, {from}, {to})"),
            Self::Postgres => self.integer(&format!("TRUNC(EXTRACT(EPOCH FROM ({to} - {from})))")),
            Self::Sqlite => {
                let millis = format!("ROUND((julianday({to}) - julianday({from})) * 86400000)");
                format!("({} / 1000)", self.integer(&millis))
            }
        }
    }

    /// Whether `text` has the bound value at `place`. Unlike LIKE it has no wildcards and minds case.
    pub fn has(self, text: &str, place: Place) -> String {
        let (text, part) = (self.exact(text), self.exact("?"));
        let find = if self == Self::Postgres { "strpos" } else { "instr" };
        match (place, self) {
            (Place::Anywhere, _) => format!("{find}({text}, {part}) > 0"),
            (Place::Start, _) => format!("{find}({text}, {part}) = 1"),
            (Place::End, Self::Sqlite) => format!("substr({text}, -length({part})) = {part}"),
            (Place::End, _) => format!("right({text}, length({part})) = {part}"),
        }
    }
}
