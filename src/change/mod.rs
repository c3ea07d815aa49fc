pub mod answer;
pub mod declare;
pub mod edit;
pub mod fit;
