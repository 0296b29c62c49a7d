//! The protocol's name for each field of the stack's records.

use jeeflow_core::{
    CcInstance, DefineRow, InstanceRow, ProcessDefine, ProcessDesign, ProcessDesignHis,
    ProcessInstance, ProcessSurrogate, ProcessTask, TaskRow, UserInfo,
};
use serde_json::{Value, json};

use crate::{
    outcome::Outcome,
    wire::{FromWire, ToWire},
};

/// A record whose save sets its id.
pub trait Saved {
    fn id(&self) -> i64;
}

/// A record that travels both ways. The first field is its id.
macro_rules! record {
    ($record:ident { $id:ident, $($field:ident: $key:literal),* } $(without $unsent:ident)?) => {
        impl Saved for $record {
            fn id(&self) -> i64 {
                self.$id
            }
        }

        impl ToWire for $record {
            fn to_wire(&self) -> Value {
                json!({"id": self.$id.to_wire(), $($key: self.$field.to_wire()),*})
            }
        }

        impl FromWire for $record {
            fn from_wire(wire: &Value) -> Outcome<Self> {
                Ok(Self {
                    $id: FromWire::from_wire(&wire["id"])?,
                    $($field: FromWire::from_wire(&wire[$key])?,)*
                    $($unsent: None)?
                })
            }
        }
    };
}

/// A record that also has the four audit fields.
macro_rules! audited {
    ($kind:ident, $record:ident { $($fields:tt)* } $($rest:tt)*) => {
        $kind!($record {
            $($fields)*, create_time: "createTime", create_user: "createUser",
            update_time: "updateTime", update_user: "updateUser"
        } $($rest)*);
    };
}

/// A page row. The fields after it hold JSON text.
macro_rules! row {
    ($row:ident { $($field:ident: $key:literal),* } $($text:ident: $text_key:literal),*) => {
        impl ToWire for $row {
            fn to_wire(&self) -> Value {
                json!({$($key: self.$field.to_wire(),)* $($text_key: parsed(self.$text.as_deref())),*})
            }
        }
    };
}

/// Text that the stack wrote and that is no JSON stays text, for the case to see.
fn parsed(text: Option<&str>) -> Value {
    text.map_or(json!({}), |text| serde_json::from_str(text).unwrap_or_else(|_| text.into()))
}

audited!(
    record,
    ProcessDefine {
        id,
        name: "name",
        display_name: "displayName",
        define_type: "type",
        state: "state",
        content: "content",
        version: "version"
    }
);
audited!(record, ProcessInstance {
    instance_id, parent_id: "parentId", define_id: "defineId", state: "state",
    parent_node_name: "parentNodeName", business_no: "businessNo", operator: "operator",
    expire_time: "expireTime", variables: "variables", tasks: "tasks"
} without define);
audited!(
    record,
    ProcessTask {
        task_id,
        process_instance_id: "instanceId",
        task_name: "taskName",
        display_name: "displayName",
        task_type: "taskType",
        perform_type: "performType",
        task_state: "state",
        actor_id: "operator",
        actor_ids: "actors",
        finish_time: "finishTime",
        expire_time: "expireTime",
        form_key: "formKey",
        parent_task_id: "parentId",
        variables: "variables"
    }
);
audited!(
    record,
    ProcessDesign {
        id,
        name: "name",
        display_name: "displayName",
        design_type: "type",
        icon: "icon",
        is_deployed: "isDeployed",
        remark: "remark"
    }
);
audited!(
    record,
    CcInstance { id, process_instance_id: "instanceId", actor_id: "actor", state: "state" }
);
record!(ProcessDesignHis {
    id,
    process_design_id: "designId",
    content: "content",
    create_time: "createTime",
    create_user: "createUser"
});
audited!(
    record,
    ProcessSurrogate {
        id,
        process_name: "processName",
        operator: "operator",
        surrogate: "surrogate",
        start_time: "startTime",
        end_time: "endTime",
        enabled: "enabled"
    }
);

audited!(
    row,
    DefineRow {
        id: "id",
        name: "name",
        display_name: "displayName",
        define_type: "type",
        state: "state",
        version: "version"
    }
);
audited!(row, InstanceRow {
    id: "id", parent_id: "parentId", process_define_id: "defineId", state: "state",
    parent_node_name: "parentNodeName", business_no: "businessNo", operator: "operator",
    expire_time: "expireTime", define_name: "defineName", define_display_name: "defineDisplayName",
    define_version: "defineVersion"
} variable: "variables");
audited!(row, TaskRow {
    id: "id", process_instance_id: "instanceId", task_name: "taskName", display_name: "displayName",
    task_type: "taskType", perform_type: "performType", task_state: "state", operator: "operator",
    finish_time: "finishTime", expire_time: "expireTime", form_key: "formKey",
    task_parent_id: "parentId", instance_create_time: "instanceCreateTime",
    define_name: "defineName", define_display_name: "defineDisplayName",
    define_version: "defineVersion"
} variable: "variables", instance_variable: "instanceVariables");

impl FromWire for UserInfo {
    fn from_wire(wire: &Value) -> Outcome<Self> {
        let field = |key: &str| String::from_wire(&wire[key]);
        Ok(Self {
            user_id: field("userId")?,
            real_name: field("realName")?,
            dept_id: field("deptId")?,
            dept_name: field("deptName")?,
            post_id: field("postId")?,
            post_name: field("postName")?,
        })
    }
}
