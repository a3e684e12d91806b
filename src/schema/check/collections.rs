//! The types whose children each have a type of their own.

use super::{Checker, NODES_A_TURN, Walked, describe, expected, fits, missing, scalars, unexpected, value_of};
use crate::format::tensorflow::structure::FIELDS;
use crate::model::{Content, Lazy, Members, Node};
use crate::schema::fields::{Brackets, Class, Library, Type};
use crate::schema::{Fault, batch};
use crate::{human, task};

impl Checker<'_> {
    pub(super) async fn items(&mut self, node: &Node, declared: &Type, brackets: Brackets) -> Walked {
        let characters = value_of(node)
            .await?
            .filter(|_| brackets == Brackets::ExtensionTuple)
            .as_ref()
            .and_then(scalars::characters);
        let list = match (&node.content, characters) {
            (Content::List(_) | Content::Table(_), _) => node.clone(),
            (_, Some(characters)) => {
                Node::list(characters.into_iter().map(|item| Node::from(item).into()).collect::<Vec<Lazy>>())
            }
            _ => return self.mismatch(declared, &describe(node)).await,
        };
        let count = list.child_count().await?;
        let parts = declared.parts();
        if matches!(declared, Type::Tuple(..)) && count != parts.len() as u64 {
            return self.mismatch(declared, &format!("{}, not {}", human::counted(count, "item"), parts.len())).await;
        }
        for (index, part) in (0..count).zip(parts.iter().cycle()).take_while(|_| !matches!(parts, [Type::Any])) {
            let Some((key, item)) = list.child_at(index).await else { break };
            self.child(key, item, part).await?;
            if index % NODES_A_TURN == NODES_A_TURN - 1 {
                task::report("Checking", index, count);
            }
        }
        Ok(())
    }

    pub(super) async fn mapping(&mut self, members: &dyn Members, [key_type, value_type]: &[Type; 2]) -> Walked {
        for index in 0..members.count() {
            let key = Node::from(members.typed_key(index));
            if !fits(self.declaration, self.tensor, &key, key_type).await? {
                let message = expected(&format!("a key of {}", self.declaration.spell(key_type)), &describe(&key));
                self.report_fault(Fault::new(self.path().child(members.key(index)), message)).await?;
            }
            if !matches!(value_type, Type::Any) {
                self.child(members.key(index), members.get(index).await, value_type).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn class(&mut self, node: &Node, members: &dyn Members, class: &Class) -> Walked {
        if class.library == Library::Xtructure {
            for fault in batch::lay(self.declaration, class, node.clone(), &self.path()).await.1 {
                self.report_fault(fault).await?;
            }
            return Ok(());
        }
        let mut found = 0;
        for (name, field) in &class.fields {
            match members.find(name).await.transpose() {
                Some(child) => {
                    found += 1;
                    self.child(name.clone(), child, &field.declared).await?;
                }
                None if field.default.is_none() => {
                    self.report_fault(missing(self.path().child(name), &field.annotation)).await?
                }
                None => {}
            }
        }
        if class.library != Library::Muutils && found < members.count() {
            for index in (0..members.count()).filter(|index| !class.fields.contains_key(&members.key(*index))) {
                let message = unexpected(class, &members.get(index).await);
                self.report_fault(Fault::new(self.path().child(members.key(index)), message)).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn spec(&mut self, node: &Node, class: &Class) -> Walked {
        self.has_met_a_spec = true;
        let Some(Node { content: Content::Group(members), .. }) = &node.child(FIELDS).await? else { return Ok(()) };
        self.keys.push(FIELDS.to_owned());
        let outcome = self.class(node, &**members, class).await;
        self.keys.pop();
        outcome
    }

    /// Looks for specs below `node`. A variable has a hint, and so is passed over without being read.
    pub(super) async fn search(&mut self, node: &Node, declared: &Type) -> Walked {
        for index in 0..node.child_count().await? {
            let is_variable =
                matches!(&node.content, Content::Group(members) if members.hint(index as usize).is_some());
            if !is_variable && let Some((key, child)) = node.child_at(index).await {
                self.child(key, child, declared).await?;
            }
        }
        Ok(())
    }
}
