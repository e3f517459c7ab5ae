//! Runs a network from an ONNX file: one float32 tensor in, one out. Errors are causes, which the caller words further.

use rten::{Dimension, Model, ModelOptions, Value, op_registry};

pub struct Runtime(Model);

impl Runtime {
    pub fn load(bytes: Vec<u8>) -> Result<Self, String> {
        // What convolutional networks and vision transformers use. Every other operator would only enlarge the page.
        let operators = op_registry!(
            Add,
            AveragePool,
            BatchNormalization,
            Cast,
            Clip,
            Concat,
            ConstantOfShape,
            Conv,
            Div,
            Equal,
            Erf,
            Expand,
            Flatten,
            Gather,
            Gelu,
            Gemm,
            GlobalAveragePool,
            HardSigmoid,
            HardSwish,
            Identity,
            LayerNormalization,
            LeakyRelu,
            MatMul,
            MaxPool,
            Mul,
            Pad,
            Pow,
            ReduceMean,
            Relu,
            Reshape,
            Resize,
            Shape,
            Sigmoid,
            Slice,
            Softmax,
            Split,
            Sqrt,
            Squeeze,
            Sub,
            Tanh,
            Transpose,
            Unsqueeze,
            Where
        );
        let model = ModelOptions::with_ops(operators).load(bytes).map_err(|error| error.to_string())?;
        match (model.input_ids().len(), model.output_ids().len()) {
            (1, 0) => Err("it has no output".into()),
            (1, _) => Ok(Self(model)),
            (input_count, _) => Err(format!("it has {input_count} inputs")),
        }
    }

    /// `None` where the file leaves the shape, or one side of it, open.
    pub fn input_shape(&self) -> Option<Vec<Option<usize>>> {
        let fixed = |side: &Dimension| if let Dimension::Fixed(side) = side { Some(*side) } else { None };
        self.0.input_shape(0).map(|shape| shape.iter().map(fixed).collect())
    }

    /// At least one.
    pub fn output_names(&self) -> Vec<&str> {
        self.0.output_ids().iter().map(|&id| self.0.node_info(id).and_then(|node| node.name()).unwrap_or("")).collect()
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.0.metadata().get(key)
    }

    /// `output` counts as in [`Self::output_names`].
    pub fn run(&self, shape: &[usize], values: Vec<f32>, output: usize) -> Result<Vec<f32>, String> {
        let input = Value::from_shape(shape, values).map_err(|error| error.to_string())?;
        let inputs = vec![(self.0.input_ids()[0], input.into())];
        let [result] = self.0.run_n(inputs, [self.0.output_ids()[output]], None).map_err(|error| error.to_string())?;
        Ok(result.into_tensor::<f32>().ok_or("its output is not float32")?.into_data())
    }
}
