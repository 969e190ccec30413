"""Fits a classifier on the iris data set that scikit-learn ships, and saves it for the workers."""

import joblib
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

if __name__ == "__main__":
    iris = load_iris()
    model = RandomForestClassifier(n_estimators=50, random_state=0)
    joblib.dump(model.fit(iris.data, iris.target_names[iris.target]), "model.joblib")
