//! A SavedModel as three groups: its variables, its signatures, and the traces of its functions.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use super::messages::{ObjectGraph, SavedModel, Signature, Structure, StructureKind, TensorInfo, decode};
use super::structure::{self, attribute};
use super::{IMPORT, SAVED_MODEL, checkpoint, malformed};
use crate::container::{Folder, Member};
use crate::model::{Fields, Lazy, Node, PythonStep, Role, python_string};
use crate::{Error, Result, limits};

const VARIABLES_INDEX: &str = "variables/variables.index";
const INIT_OP: &str = "__saved_model_init_op";
const DESCEND: &str = "def descend(trackable, names):
    for name in names:
        trackable = tf.train.TrackableView.children(trackable)[name]
    return trackable";

/// Its Python steps start from the model's folder.
pub async fn open(member: Member) -> Result<Node> {
    let model: SavedModel = decode(member.source.read_whole("a SavedModel's graph").await?)?;
    let graph = model.meta_graphs.into_iter().next().ok_or_else(|| malformed("the SavedModel has no graph"))?;
    let load = PythonStep::new(IMPORT, "tf.saved_model.load(str(", "))");
    let signatures = signatures(&graph.signatures).reached_by(attribute("signatures")).reached_by(load.clone());
    let functions = functions(&Rc::new(graph.object_graph)).map(|functions| functions.reached_by(load));
    let variables = if graph.saver.is_some() { variables(member.folder).await } else { Ok(Node::group(Fields::new())) };
    let steps = variables.iter().flat_map(|variables| &variables.python);
    let data_files = steps.filter_map(|step| step.neighbours.as_ref()).flatten();
    let files = data_files.flat_map(|name| [format!("variables/{name}"), VARIABLES_INDEX.to_owned()]);
    let files = BTreeSet::from_iter(files.chain([SAVED_MODEL.to_owned()]));
    let fields = Fields::from([
        ("variables".to_owned(), Lazy::Ready(variables)),
        ("signatures".to_owned(), signatures.into()),
        ("functions".to_owned(), Lazy::Ready(functions)),
    ]);
    Ok(Node::group(fields)
        .labelled("SavedModel")
        .with_role(Role::SavedModel)
        .in_format("TensorFlow SavedModel")
        .with_storage_detail("Written by", format!("TensorFlow {}", graph.info.tensorflow_version))
        .with_storage_detail("Tags", graph.info.tags.join(", "))
        .reached_by(PythonStep::new(&[], "", ".parent").reading_neighbours(Vec::from_iter(files))))
}

async fn variables(folder: Option<Folder>) -> Result<Node> {
    let alone = || Error::Request("the variables are in files of their own; open the model's folder".to_owned());
    let index = folder.ok_or_else(alone)?.require(VARIABLES_INDEX).await?;
    Ok(checkpoint::open(index).await?.reached_by(PythonStep::member(VARIABLES_INDEX)))
}

fn signatures(signatures: &BTreeMap<String, Signature>) -> Node {
    let specs = |tensors: &BTreeMap<String, TensorInfo>, python: &str| {
        let specs = tensors.iter().map(|(name, tensor)| (name.clone(), Lazy::Ready(structure::tensor_info(tensor))));
        Node::group(specs.collect::<Fields>()).reached_by(attribute(python)).into()
    };
    let signature = |(name, signature): (&String, &Signature)| {
        let inputs = ("inputs".to_owned(), specs(&signature.inputs, "structured_input_signature[1]"));
        let outputs = ("outputs".to_owned(), specs(&signature.outputs, "structured_outputs"));
        (name.clone(), Node::group(Fields::from([inputs, outputs])).into())
    };
    Node::group(signatures.iter().filter(|(name, _)| *name != INIT_OP).map(signature).collect::<Fields>())
}

/// Each function under the names that lead to it from the model, by every way that has no cycle.
fn functions(graph: &Rc<ObjectGraph>) -> Result<Node> {
    let mut functions = Fields::new();
    let mut open = Vec::from_iter(graph.objects.first().map(|root| (0, "", root.children.iter())));
    let mut on_the_way = HashSet::from([0]);
    let mut steps = 0;
    let mut name_bytes = 0;
    while let Some((number, _, children)) = open.last_mut() {
        let Some(child) = children.next() else {
            on_the_way.remove(number);
            open.pop();
            continue;
        };
        steps += 1;
        limits::check_members(steps)?;
        let object = graph.objects.get(child.object as usize).ok_or_else(|| malformed("an object is missing"))?;
        if object.function.is_some() {
            let names: Vec<&str> = open[1..].iter().map(|(_, name, _)| *name).chain([&*child.name]).collect();
            let key = names.join("/");
            name_bytes += key.len() as u64;
            limits::check_header(name_bytes)?;
            functions.insert(key, function(graph, child.object as usize, &names));
        } else if child.name != "signatures" && on_the_way.insert(child.object) {
            limits::check_nesting(open.len())?;
            open.push((child.object, &child.name, object.children.iter()));
        }
    }
    functions.sort_keys();
    Ok(Node::group(functions))
}

fn function(graph: &Rc<ObjectGraph>, object: usize, names: &[&str]) -> Lazy {
    let names: Vec<String> = names.iter().map(|name| python_string(name)).collect();
    let graph = graph.clone();
    let python = format!(", [{}]).concrete_functions", names.join(", "));
    Lazy::new(None, move || {
        let names = graph.objects[object].function.iter().flat_map(|function| &function.traces);
        let traces: Vec<Lazy> = names.map(|name| trace(graph.clone(), name.clone())).collect();
        std::future::ready(Ok(Node::list(traces).reached_by(PythonStep::new(&[DESCEND], "descend(", &python))))
    })
}

fn trace(graph: Rc<ObjectGraph>, name: String) -> Lazy {
    let read = move || {
        let trace = graph.traces.get(&name).ok_or_else(|| Error::MissingMember(format!("the trace {name}")))?;
        let (inputs, outputs): (Structure, Structure) = (decode(trace.inputs.clone())?, decode(trace.outputs.clone())?);
        let Some(StructureKind::Tuple(inputs)) = &inputs.kind else {
            return Err(malformed("a trace has no arguments"));
        };
        let parts = [
            ("args", "structured_input_signature[0]", inputs.items.first()),
            ("kwargs", "structured_input_signature[1]", inputs.items.get(1)),
            ("returns", "structured_outputs", Some(&outputs)),
        ];
        let fields = parts.into_iter().filter_map(|(key, python, part)| {
            Some((key.to_owned(), Lazy::Ready(structure::node(part?).map(|node| node.reached_by(attribute(python))))))
        });
        Ok(Node::group(fields.collect::<Fields>()).with_storage_detail("Trace", &name))
    };
    Lazy::new(None, move || std::future::ready(read()))
}
