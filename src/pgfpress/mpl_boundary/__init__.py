"""All that pgfpress does to matplotlib beyond its public interface."""
