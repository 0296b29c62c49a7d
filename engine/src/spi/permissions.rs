/// Names the permission codes of the facade's actions. The engine never checks them; the host does.
pub trait PermissionProvider: Send + Sync {
    /// The codes of which a caller needs any one. None means that anyone may call `action`.
    fn codes(&self, action: &str) -> Vec<String>;
}

/// The codes that the jeeflow family uses: as a rule `wf:` and the action's name, with `:` for `/`.
#[derive(Debug, Clone, Copy, Default)]
pub struct DefaultPermissions;

impl PermissionProvider for DefaultPermissions {
    fn codes(&self, action: &str) -> Vec<String> {
        let granting: &[&str] = match action {
            "processInstance/detail"
            | "processInstance/highLight"
            | "processInstance/approvalRecord"
            | "processInstance/getAssigneeTextData"
            | "processInstance/bizData"
            | "processInstance/stats/overview"
            | "processInstance/stats/trend"
            | "processInstance/stats/group"
            | "processTask/detail"
            | "processTask/addCandidate"
            | "processTask/latest" => &[],
            "processDefine/detail" | "processDefine/startAndExecute" => {
                &[action, "processDesign/listByType"]
            }
            "processDefine/getLastByName" => {
                &["processDefine/detail", "processDesign/listByType", action]
            }
            "processTask/candidatePage" => &["processTask/execute", action],
            "processTask/jumpAbleTaskNameList" => &["processTask/execute"],
            _ => &[action],
        };
        granting.iter().map(|action| format!("wf:{}", action.replace('/', ":"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("processTask/execute", &["wf:processTask:execute"])]
    #[case("no/such/action", &["wf:no:such:action"])]
    #[case("processTask/jumpAbleTaskNameList", &["wf:processTask:execute"])]
    #[case("processTask/candidatePage", &["wf:processTask:execute", "wf:processTask:candidatePage"])]
    #[case("processDefine/detail", &["wf:processDefine:detail", "wf:processDesign:listByType"])]
    #[case("processInstance/stats/trend", &[])]
    fn default_codes(#[case] action: &str, #[case] codes: &[&str]) {
        assert_eq!(DefaultPermissions.codes(action), codes);
    }
}
