//! The eight tables: their columns, their widths, and which columns an update writes.

use super::columns::{
    Column, Field,
    Kind::{Document, Flag, Integer, Timestamp, Varchar},
    Record,
};
use crate::model::{
    Audit, CcRecord, Define, Design, DesignSnapshot, Id, Instance, Surrogate, Task, TaskActor,
};

const UPDATED: bool = true;
const KEPT: bool = false;

/// Implements [`Record`] from lines of `column: kind, UPDATED or KEPT => field;`.
macro_rules! table {
    ($record:ty, $table:literal, audited { $($columns:tt)* }) => {
        table!($record, $table, append_only {
            $($columns)*
            "update_time": Timestamp, UPDATED => audit.update_time;
            "update_user": Varchar(64), UPDATED => audit.update_user;
        });
    };
    ($record:ty, $table:literal, append_only { $($columns:tt)* }) => {
        table!($record, $table, {
            "id": Integer, KEPT => id;
            $($columns)*
            "create_time": Timestamp, KEPT => audit.create_time;
            "create_user": Varchar(64), KEPT => audit.create_user;
        });
    };
    ($record:ty, $table:literal, {
        $($name:literal: $kind:expr, $updated:ident => $($field:ident).+;)*
    }) => {
        impl Record for $record {
            const TABLE: &'static str = $table;
            const COLUMNS: &'static [Column] =
                &[$(Column { name: $name, kind: $kind, updated: $updated }),*];

            fn id(&self) -> Id {
                self.id
            }

            fn id_and_audit_mut(&mut self) -> (&mut Id, &mut Audit) {
                (&mut self.id, &mut self.audit)
            }

            fn field(&self, index: usize) -> &dyn Field {
                [$(&self.$($field).+ as &dyn Field),*][index]
            }

            fn find_in_fields<T>(
                &self,
                test: impl Fn(&Column, &dyn Field) -> Option<T>,
            ) -> Option<T> {
                let fields = [$(&self.$($field).+ as &dyn Field),*];
                Self::COLUMNS.iter().zip(fields).find_map(|(column, field)| test(column, field))
            }

            fn row(&self) -> Self {
                let mut row = Self::default();
                $(row.$($field).+.clone_from(&self.$($field).+);)*
                row
            }

            fn replacing(mut self, stored: &Self) -> Self {
                $(if !$updated {
                    self.$($field).+.clone_from(&stored.$($field).+);
                })*
                self
            }

            #[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
            fn read(row: &mut crate::storage::Row) -> crate::Result<Self> {
                let mut record = Self::default();
                $(record.$($field).+ = row.take_column($table, $name)?;)*
                Ok(record)
            }
        }
    };
}

table!(Define, "wf_process_define", audited {
    "name": Varchar(64), UPDATED => name;
    "display_name": Varchar(100), UPDATED => display_name;
    "type": Varchar(32), UPDATED => category;
    "state": Integer, UPDATED => state;
    "content": Document, UPDATED => content;
    "version": Integer, UPDATED => version;
});

table!(Instance, "wf_process_instance", audited {
    "parent_id": Integer, KEPT => parent_id;
    "process_define_id": Integer, KEPT => define_id;
    "state": Integer, UPDATED => state;
    "parent_node_name": Varchar(100), UPDATED => parent_node_name;
    "business_no": Varchar(64), UPDATED => business_no;
    "operator": Varchar(64), UPDATED => operator;
    "expire_time": Timestamp, UPDATED => expire_time;
    "variable": Document, UPDATED => variables;
});

table!(Task, "wf_process_task", audited {
    "process_instance_id": Integer, KEPT => instance_id;
    "task_name": Varchar(100), KEPT => task_name;
    "display_name": Varchar(100), KEPT => display_name;
    "task_type": Integer, KEPT => task_type;
    "perform_type": Integer, KEPT => perform_type;
    "task_state": Integer, UPDATED => state;
    "operator": Varchar(64), UPDATED => operator;
    "finish_time": Timestamp, UPDATED => finish_time;
    "expire_time": Timestamp, UPDATED => expire_time;
    "form_key": Varchar(100), KEPT => form_key;
    "task_parent_id": Integer, KEPT => parent_id;
    "variable": Document, UPDATED => variables;
});

table!(TaskActor, "wf_process_task_actor", append_only {
    "process_task_id": Integer, KEPT => task_id;
    "actor_id": Varchar(64), KEPT => actor;
});

table!(CcRecord, "wf_process_cc_instance", audited {
    "process_instance_id": Integer, KEPT => instance_id;
    "actor_id": Varchar(64), KEPT => actor;
    "state": Integer, UPDATED => state;
});

table!(Design, "wf_process_design", audited {
    "name": Varchar(100), UPDATED => name;
    "display_name": Varchar(200), UPDATED => display_name;
    "type": Varchar(50), UPDATED => category;
    "icon": Varchar(200), UPDATED => icon;
    "is_deployed": Integer, UPDATED => is_deployed;
    "remark": Document, UPDATED => remark;
});

table!(DesignSnapshot, "wf_process_design_his", append_only {
    "process_design_id": Integer, KEPT => design_id;
    "content": Document, KEPT => content;
});

table!(Surrogate, "wf_process_surrogate", audited {
    "process_name": Varchar(100), UPDATED => process_name;
    "operator": Varchar(64), UPDATED => operator;
    "surrogate": Varchar(64), UPDATED => surrogate;
    "start_time": Timestamp, UPDATED => start_time;
    "end_time": Timestamp, UPDATED => end_time;
    "enabled": Flag, UPDATED => enabled;
});
